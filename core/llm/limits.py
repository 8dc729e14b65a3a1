"""How long each text and list of an answer may run.

A small model that starts to repeat itself stops only where the schema makes it. The limits steer
decoding and fail no answer, since not every provider enforces them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic.json_schema import JsonSchemaValue

DEFAULT_CHARS = 500
DEFAULT_ITEMS = 8


@dataclass(frozen=True)
class Limits:
    """Exceptions to the defaults, by field name at any depth. None lifts a limit.

    Keep each below 2,000: from there llama.cpp refuses the schema or ignores the limit.
    """

    chars: Mapping[str, int | None] = field(default_factory=dict)
    items: Mapping[str, int | None] = field(default_factory=dict)

    def applied(self, name: str, schema: JsonSchemaValue) -> JsonSchemaValue:
        """The schema of the field `name`, bounded unless it bounds itself."""
        match schema:
            case {"enum": _} | {"const": _} | {"pattern": _}:
                return schema
            case {"anyOf": choices}:
                return schema | {"anyOf": [self.applied(name, choice) for choice in choices]}
            case {"type": "string"}:
                return _capped(schema, "maxLength", self.chars.get(name, DEFAULT_CHARS))
            case {"type": "array", "items": item}:
                bounded = schema | {"items": self.applied(name, item)}
                return _capped(bounded, "maxItems", self.items.get(name, DEFAULT_ITEMS))
        return schema


DEFAULT_LIMITS = Limits()


def _capped(schema: JsonSchemaValue, keyword: str, limit: int | None) -> JsonSchemaValue:
    return schema if limit is None else {keyword: limit} | schema
