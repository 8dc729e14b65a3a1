from django.test import Client
from django.views.defaults import server_error


def test_an_unknown_host_name_is_told_which_setting_allows_it(client):
    page = client.get("/login/", headers={"Host": "wiki.example.com"})

    assert page.status_code == 400
    assert "HARDWON_HOSTS" in page.text


def test_a_refusal_names_the_level_that_is_needed(signed_in):
    page = signed_in("viewer").get("/p/shop/settings/")

    assert "needs admin access, and yours is viewer" in page.text


def test_a_form_without_its_csrf_token_says_what_to_do(db):
    page = Client(enforce_csrf_checks=True).post("/login/")

    assert page.status_code == 403
    assert "reload the page" in page.text


def test_an_unknown_address_leads_back_to_the_start(signed_in):
    page = signed_in("viewer").get("/nowhere/")

    assert page.status_code == 404
    assert "Go to the start page" in page.text


def test_the_server_error_page_needs_no_database(rf):
    assert "Something went wrong" in server_error(rf.get("/")).text
