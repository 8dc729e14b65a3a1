from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.utils import timezone

from core.accounts.models import SignInTry
from core.accounts.users import add_user

CREDENTIALS = {"username": "ada", "password": "correct horse"}


@pytest.fixture
def ada(db):
    return add_user(**CREDENTIALS)


def test_signing_in_leads_to_the_page_that_was_asked_for(client, ada):
    sign_in_page = client.get("/password/").url

    assert client.post(sign_in_page, CREDENTIALS).url == "/password/"


def test_signing_in_never_leads_to_another_site(client, ada):
    assert client.post("/login/", CREDENTIALS | {"next": "https://example.com/"}).url == "/"


def test_a_wrong_password_is_refused(client, ada):
    page = client.post("/login/", CREDENTIALS | {"password": "wrong"})

    assert "do not match" in page.text
    assert get_user(client).is_anonymous


def test_signing_out_ends_the_session(client, ada):
    client.force_login(ada)

    client.post("/logout/")

    assert get_user(client).is_anonymous


@pytest.mark.parametrize(("old", "changes"), [("correct horse", True), ("wrong", False)])
def test_changing_ones_password_takes_the_old_one(client, ada, old, changes):
    client.force_login(ada)
    new = "battery staple"

    client.post("/password/", {"old_password": old, "new_password1": new, "new_password2": new})

    assert get_user(client).check_password(new) is changes


def test_a_session_cannot_guess_its_password_without_end(client, ada):
    client.force_login(ada)

    pages = [client.post("/password/", {"old_password": "wrong"}).text for _ in range(11)]

    assert ["Too many wrong passwords" in page for page in pages[-2:]] == [False, True]


def test_ten_wrong_passwords_shut_a_name_out_for_a_while(client, django_user_model):
    django_user_model.objects.create_user("guessed", password="right")

    def sign_in(password):
        return client.post("/login/", {"username": "guessed", "password": password})

    for _ in range(10):
        sign_in("wrong")
    assert "Too many wrong passwords" in sign_in("right").text

    SignInTry.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert sign_in("right").status_code == 302
    assert not SignInTry.objects.exists()
