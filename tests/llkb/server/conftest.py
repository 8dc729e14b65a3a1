import json

import pytest

from tests.fixtures.llkb import store_of


@pytest.fixture
def rest(api):
    """rest("viewer", "health") gets that route; with a body, it posts."""

    def call(access, route, body=None, **query):
        url = f"/api/v1/projects/shop/llkb/{route}/"
        if body is None:
            return api(access).get(url, query)
        return api(access).post(url, json.dumps(body), content_type="application/json")

    return call


@pytest.fixture
def push(rest):
    def send(lessons=(), components=(), **parts):
        response = rest("contributor", "store", store_of(lessons, components).as_json() | parts)
        assert response.status_code == 200, response.content
        return response.json()

    return send
