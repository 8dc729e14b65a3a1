"""A pydantic model as the JSON schema that both providers' strict modes accept."""

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelFieldsSchema

from core.llm.limits import DEFAULT_LIMITS, Limits


class _StrictSchema(GenerateJsonSchema):
    """OpenAI wants closed objects, every field required, and nothing beside a `$ref`."""

    def model_fields_schema(self, schema: ModelFieldsSchema) -> JsonSchemaValue:
        generated = super().model_fields_schema(schema)
        properties = {name: _plain(field) for name, field in generated["properties"].items()}
        return generated | {
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }


def _plain(field: JsonSchemaValue) -> JsonSchemaValue:
    if "$ref" in field:
        return {"$ref": field["$ref"]}
    return {key: value for key, value in field.items() if key not in ("default", "title")}


def strict_schema(model: type[BaseModel], limits: Limits = DEFAULT_LIMITS) -> JsonSchemaValue:
    schema = model.model_json_schema(schema_generator=_StrictSchema)
    for definition in (schema, *schema.get("$defs", {}).values()):
        fields = definition.get("properties", {})
        fields.update({name: limits.applied(name, field) for name, field in fields.items()})
    return schema
