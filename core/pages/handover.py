"""Shows a new secret once, after a redirect. A session would put it in the database."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers

COOKIE = "handover"


def hand_over(request: HttpRequest, secret: str, *, to: str) -> HttpResponse:
    response = redirect(to)
    response.set_signed_cookie(
        COOKIE,
        secret,
        salt=str(request.user.pk),
        max_age=60,
        path=to,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response


def render_with_secret(
    request: HttpRequest, template: str, context: dict[str, Any]
) -> HttpResponse:
    """The template's `secret` is what was just handed over, or None."""
    secret = request.get_signed_cookie(COOKIE, None, salt=str(request.user.pk))
    response = render(request, template, context | {"secret": secret})
    response.delete_cookie(COOKIE, path=request.path)
    add_never_cache_headers(response)
    return response
