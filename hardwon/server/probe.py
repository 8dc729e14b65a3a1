"""A container's health check, which loads no Django: python -m hardwon.server.probe PORT"""

import sys
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException


def is_answering(address: str, port: int, *, patience: float) -> bool:
    try:
        with closing(HTTPConnection(address, port, timeout=patience)) as web:
            web.request("GET", "/healthz", headers={"Host": "localhost"})
            return web.getresponse().status == HTTPStatus.OK
    except (OSError, HTTPException):
        return False


if __name__ == "__main__":
    sys.exit(not is_answering("127.0.0.1", int(sys.argv[1]), patience=20))
