import pytest

from core.bodies import body_limit
from core.limits import MAX_BODY_BYTES, MAX_REQUEST_BYTES


@pytest.mark.parametrize(
    ("path", "content_type", "limit"),
    [
        ("/p/shop/capture/", "multipart/form-data; boundary=x", MAX_REQUEST_BYTES),
        ("/api/v1/projects/shop/captures/", "application/json", MAX_REQUEST_BYTES),
        ("/p/shop/capture/", "application/x-www-form-urlencoded", MAX_BODY_BYTES),
        ("/login/", "multipart/form-data; boundary=x", MAX_BODY_BYTES),
        ("/nowhere", "", MAX_BODY_BYTES),
    ],
)
def test_only_an_upload_may_be_large(path, content_type, limit):
    assert body_limit({"PATH_INFO": path, "CONTENT_TYPE": content_type}) == limit
