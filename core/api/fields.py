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


class BoundedListField(serializers.ListField):
    """Refuses too long a list at once. DRF first checks every item, and keeps each complaint."""

    def run_child_validation(self, data: Any) -> Any:
        if self.max_length is not None and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().run_child_validation(data)
