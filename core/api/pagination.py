from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from core.limits import MAX_PAGE_SIZE, PAGE_SIZE

NO_SUCH_PLACE = "This is no place in the list."


class OnePageSerializer(serializers.Serializer[Any]):
    # For a list that comes whole. A subclass adds `results`; DRF fills an absent `next` with null.
    next = serializers.URLField(allow_null=True, help_text="Always null: there is one page.")


class NewestFirst(CursorPagination):
    ordering = "-pk"
    page_size = PAGE_SIZE
    page_size_query_param = "limit"
    max_page_size = MAX_PAGE_SIZE

    def decode_cursor(self, request: Request) -> Cursor | None:
        try:
            cursor = super().decode_cursor(request)
            # DRF hands the position to the database unchecked.
            if cursor and cursor.position is not None:
                int(cursor.position)
        except (NotFound, ValueError):
            raise ValidationError({"cursor": NO_SUCH_PLACE}) from None
        return cursor
