import json
from http.client import HTTPConnection

import pytest

from core.limits import MAX_REQUEST_BYTES, MB
from tests.fixtures.server import SOLVED

JSON = {"Content-Type": "application/json"}


def test_a_chunked_body_is_read(served):
    body = json.dumps({"text": SOLVED.read_text()}).encode()

    response = served.api.post("captures/", content=iter([body[:99], body[99:]]), headers=JSON)

    assert response.request.headers["Transfer-Encoding"] == "chunked"
    assert served.finished(response.json())["status"] == "proposed"


@pytest.mark.parametrize(
    "length", [{}, {"Content-Length": str(120 * MB)}], ids=["chunked", "sized"]
)
def test_a_client_that_is_still_sending_too_much_receives_the_413(served, length):
    body = iter([b" " * MB] * 120)

    response = served.api.post("captures/", content=body, headers={**JSON, **length})

    assert response.status_code == 413
    assert "100 MB" in response.json()["detail"]


def test_too_large_a_body_is_refused_before_any_of_it_is_sent(server):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {"Content-Length": str(MAX_REQUEST_BYTES + 1), "Expect": "100-continue"}

    connection.request("POST", "/api/v1/projects/shop/captures/", headers=headers)

    assert connection.getresponse().status == 413
    connection.close()
