from typing import TYPE_CHECKING

from django.http import Http404
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from core.projects.access import Actor
from core.projects.models import Token

if TYPE_CHECKING:
    from rest_framework.views import APIView


class HasAccess(BasePermission):
    """No token is 401, another project 404, and a level below the view's `access` 403."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not isinstance(request.auth, Token):
            return False
        if request.auth.project.slug != view.kwargs["slug"]:
            raise Http404(f"No such project. This token is for {request.auth.project.slug}.")
        needed = view.access_for(request.method)  # type: ignore[attr-defined]
        Actor.for_token(request.auth).require(needed)
        return True
