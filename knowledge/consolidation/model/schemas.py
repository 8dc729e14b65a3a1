"""The answer that a model is asked for."""

from pydantic import BaseModel, Field

from core.llm.limits import Limits
from knowledge.subsystems.entries import MAX_NAME_LENGTH, Section

MAX_ENTRIES = 40

# Looser than the prompt asks, because a text that reaches its limit is cut in mid-word.
LIMITS = Limits(
    chars={"quote": 240, "title": 200, "rationale": 300, "subsystem": MAX_NAME_LENGTH},
    items={"entries": MAX_ENTRIES},
)


class Drafted(BaseModel):
    # The evidence comes first, so that the model writes from it rather than hunts for it after.
    artifact: int = Field(description="The number of the artifact block that says it.")
    quote: str = Field(description="Five to twenty words copied exactly from that block.")
    section: Section
    title: str
    text: str
    rationale: str
    subsystem: str
    replaces: int | None = Field(description="The number of the known entry that it overturns.")


class Entries(BaseModel):
    entries: list[Drafted]
