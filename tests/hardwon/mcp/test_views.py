import pytest
from django.test import Client


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer hw_unknown"])
def test_it_needs_a_valid_token(db, header):
    response = Client().post("/mcp", headers={"Authorization": header})

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_it_answers_only_for_allowed_hosts(api):
    assert api("viewer").post("/mcp", headers={"Host": "other.example"}).status_code == 400


def test_pages_of_other_sites_are_refused(api):
    response = api("viewer").post("/mcp", headers={"Origin": "https://other.example"})

    assert response.status_code == 403


def test_it_opens_no_stream(api):
    assert api("viewer").get("/mcp").status_code == 405
