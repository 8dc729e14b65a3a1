from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

from core.api.encodings import BadEncoding, decompressed
from core.bodies import body_limit


class JSONParser(parsers.JSONParser):
    """Also takes a compressed body, which may unpack to its route's own limit."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        environ = parser_context["request"].META if parser_context else {}
        try:
            if encoding := environ.get("HTTP_CONTENT_ENCODING"):
                stream = BytesIO(decompressed(stream.read(), encoding, limit=body_limit(environ)))
            return super().parse(stream, media_type, parser_context)
        except BadEncoding as error:
            raise ParseError(str(error)) from None
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
