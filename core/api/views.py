from typing import Any, cast

from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.serializers import Serializer

from core.projects.access import Actor
from core.projects.models import Access, Token


class ProjectAPIView(GenericAPIView[Any]):
    """A route under /api/v1/projects/{slug}/, open to that project's tokens of level `access`."""

    access: Access
    write_access: Access | None = None  # Where reading the same route takes less.

    def access_for(self, method: str | None) -> Access:
        """A method that the route lacks takes no more than reading, so that it gets its 405."""
        is_write = method not in SAFE_METHODS and method in self.allowed_methods
        return self.write_access if is_write and self.write_access else self.access

    @property
    def actor(self) -> Actor:
        return Actor.for_token(cast(Token, self.request.auth))


def validated(serializer: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
