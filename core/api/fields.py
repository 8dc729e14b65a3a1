from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


@extend_schema_field(OpenApiTypes.URI)
class PageURLField(serializers.ReadOnlyField):
    """The absolute address of the object's page."""

    def __init__(self) -> None:
        super().__init__(source="get_absolute_url")

    def to_representation(self, value: Any) -> Any:
        return self.context["request"].build_absolute_uri(value)
