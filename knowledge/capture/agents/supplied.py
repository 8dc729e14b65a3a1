"""The engine for a draft written by a coding agent that still has the conversation."""

from collections.abc import Sequence

from pydantic import BaseModel

from core.text import one_line
from knowledge.capture.agents.contract import (
    Analysis,
    Classification,
    Confidence,
    MemoryBullet,
    Prevention,
    PreventionBrief,
    RoutingHint,
    Section,
    Solution,
    Traits,
)
from knowledge.capture.agents.offline.engine import OfflineEngine
from knowledge.capture.transcripts.conversation import Conversation
from knowledge.library.naming import slug_from

SUMMARY_LENGTH = 300


class SuppliedDraft(BaseModel):
    title: str
    problem: str
    root_cause: str
    fix: str
    summary: str = ""
    symptoms: list[str] = []
    failed_attempts: list[str] = []
    prevention: list[str] = []
    verified: bool | None = None
    tags: list[str] = []
    components: list[str] = []
    category: str = ""
    slug: str = ""
    routing: RoutingHint = "DOC_ONLY"
    confidence: Confidence = "medium"
    version_caveat: str = ""


class SuppliedEngine(OfflineEngine):
    """Answers from the draft; the offline agents supply what it leaves out."""

    def __init__(self, draft: SuppliedDraft) -> None:
        self.draft = draft

    def analyze(self, excerpt: Conversation, hint: str) -> Analysis:
        draft = self.draft
        lasting = draft.routing == "BOTH"
        return Analysis(
            problem_type=draft.category or "unclassified",
            title=draft.title,
            description=f"{draft.title}. {_opening(draft.problem)} {_opening(draft.root_cause)}",
            context=Section(markdown=draft.summary),
            symptoms=draft.symptoms,
            components=draft.components,
            tags=draft.tags,
            routing_hint=draft.routing,
            confidence=draft.confidence,
            rationale="It follows the supplied draft.",
            # Asking for a route is the author's word that its conditions hold.
            traits=Traits(
                version_caveat=draft.version_caveat,
                short_form=draft.routing != "DOC_ONLY",
                warrants_doc=draft.routing != "MEMORY_ONLY",
                needed_often=lasting,
                affects_authoring=lasting,
                would_recur=lasting,
            ),
        )

    def extract(self, excerpt: Conversation, hint: str) -> Solution:
        draft = self.draft
        problem = [draft.problem]
        if unquoted := [line for line in draft.symptoms if line not in draft.problem]:
            problem.append(_code_block(unquoted))
        if draft.failed_attempts:
            attempts = "\n".join(f"- {one_line(each)}" for each in draft.failed_attempts)
            problem.append(f"### What didn't work\n\n{attempts}")
        caveat = "\n\nThe fix was applied but not verified." if draft.verified is False else ""
        return Solution(
            problem=Section(markdown="\n\n".join(problem)),
            root_cause=Section(markdown=draft.root_cause),
            fix=Section(markdown=draft.fix + caveat),
            verified=bool(draft.verified),
            cause_summary=_opening(draft.root_cause) or draft.title,
            fix_summary=_opening(draft.fix) or one_line(draft.fix)[:SUMMARY_LENGTH],
            dead_ends=draft.failed_attempts,
        )

    def prevent(self, brief: PreventionBrief, hint: str) -> Prevention:
        if not self.draft.prevention:
            return super().prevent(brief, hint)
        return Prevention(
            checklist=self.draft.prevention,
            memory_bullets=[
                MemoryBullet(key="Cause", explanation=brief.cause_summary),
                MemoryBullet(key="Fix", explanation=brief.fix_summary),
                MemoryBullet(key="Next time", explanation=self.draft.prevention[0]),
            ],
        )

    def classify(self, description: str, categories: Sequence[str], hint: str) -> Classification:
        category = self.draft.category or super().classify(description, categories, hint).category
        slug = self.draft.slug or slug_from(self.draft.title)
        return Classification(category=category, slug=slug)


def _opening(markdown: str) -> str:
    """The first paragraph of prose, or nothing if there is only code."""
    prose = markdown.split("```")[::2]
    paragraphs = (one_line(each) for text in prose for each in text.split("\n\n"))
    first = next(filter(None, paragraphs), "").removesuffix(":")
    return first if len(first) <= SUMMARY_LENGTH else first[:SUMMARY_LENGTH].rsplit(" ", 1)[0] + "…"


def _code_block(lines: list[str]) -> str:
    # Indented, so that no line of it can close the block.
    return "\n".join(f"    {line}" for line in "\n".join(lines).splitlines())
