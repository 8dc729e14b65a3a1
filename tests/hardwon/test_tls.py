"""The settings that an https:// public address turns on."""

import runpy
from io import StringIO

import pytest
from django.core.management import call_command

import hardwon.settings


@pytest.fixture(autouse=True)
def behind_tls(settings, monkeypatch):
    monkeypatch.setenv("HARDWON_PUBLIC_URL", "https://hardwon.example.com")
    monkeypatch.setenv("HARDWON_METRICS_TOKEN", "letmein")
    for name, value in runpy.run_path(hardwon.settings.__file__).items():
        if name.startswith(("SECURE_", "CSRF_", "SESSION_", "SILENCED_", "ALLOWED_", "METRICS_")):
            setattr(settings, name, value)


def test_the_deployment_checks_pass_with_only_preloading_left_to_the_operator(settings):
    call_command("check", "--deploy", "--fail-level=WARNING", stdout=(output := StringIO()))

    assert "no issues (1 silenced)" in output.getvalue()
    assert settings.SILENCED_SYSTEM_CHECKS == ["security.W021"]


def test_plain_http_is_sent_to_the_public_address(client):
    response = client.get("/login/", headers={"Host": "localhost:8000"})

    assert response.url == "https://hardwon.example.com/login/"


def test_a_proxied_request_is_served_with_hsts(db, client):
    headers = {"Host": "hardwon.example.com", "X-Forwarded-Proto": "https"}

    response = client.get("/login/", headers=headers)

    assert response["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"


@pytest.mark.parametrize("path", ["/healthz", "/metrics"])
def test_monitors_are_answered_on_plain_http_by_any_name(db, client, path):
    headers = {"Host": "web:8000", "Authorization": "Bearer letmein"}

    assert client.get(path, headers=headers).status_code == 200
