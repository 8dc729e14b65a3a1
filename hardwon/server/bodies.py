"""Request bodies, bounded before Django sees them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from core.limits import MB


@dataclass
class BoundedBodies:
    """Refuses a body past `limit`, and measures a chunked one, which Django would see as empty."""

    application: WSGIApplication
    limit: int

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if declared := environ.get("CONTENT_LENGTH"):
            if int(declared) > self.limit:
                return self._refuse(start_response)
            return self.application(environ, start_response)

        # Django has finished with the body by the time it returns a response.
        with SpooledTemporaryFile(max_size=MB) as body:
            length = self._copy(environ["wsgi.input"], body)
            if length > self.limit:
                return self._refuse(start_response)
            body.seek(0)
            measured = {**environ, "wsgi.input": body, "CONTENT_LENGTH": str(length)}
            return self.application(measured, start_response)

    def _copy(self, source: InputStream, target: IO[bytes]) -> int:
        length = 0
        while length <= self.limit and (chunk := source.read(64 * 1024)):
            length += target.write(chunk)
        return length

    def _refuse(self, start_response: StartResponse) -> list[bytes]:
        detail = f"This request is larger than the limit of {self.limit // MB} MB."
        start_response("413 Content Too Large", [("Content-Type", "application/json")])
        return [json.dumps({"detail": detail}).encode()]
