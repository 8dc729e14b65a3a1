from pydantic import BaseModel, Field

from core.llm.schema import strict_schema


class Author(BaseModel):
    name: str = "unknown"


class Book(BaseModel):
    title: str = Field("", description="As printed.")
    default: bool = False
    author: Author = Field(description="Who wrote it.")


def test_every_object_is_closed_and_requires_all_its_fields():
    schema = strict_schema(Book)
    author = schema["$defs"]["Author"]

    assert (schema["required"], author["required"]) == (["title", "default", "author"], ["name"])
    assert schema["additionalProperties"] is author["additionalProperties"] is False


def test_defaults_go_and_descriptions_stay():
    title = strict_schema(Book)["properties"]["title"]

    assert title["description"] == "As printed."
    assert "default" not in title


def test_a_reference_stands_alone():
    assert strict_schema(Book)["properties"]["author"] == {"$ref": "#/$defs/Author"}
