from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from core.text import storable


def render(
    request: HttpRequest, template: str, context: Mapping[str, Any] | None = None, status: int = 200
) -> HttpResponse:
    """As Django's, but a store's JSON may hold half a surrogate pair, which UTF-8 cannot."""
    return HttpResponse(storable(render_to_string(template, context, request)), status=status)
