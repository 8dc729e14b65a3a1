"""What the review page and REST show of a capture's proposal."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from core.errors import Conflict
from core.projects.access import Actor
from core.review.changes import FileChange
from core.review.models import Proposal
from core.workspace.folder import WorkspaceError
from knowledge.capture import drafts
from knowledge.capture.lesson import Lesson, capture_of
from knowledge.capture.plans import contents_of, plan_lesson
from knowledge.capture.report import success_report
from knowledge.capture.routing import Route
from knowledge.capture.transcripts.conversation import Conversation, Entry
from knowledge.library.links import page_link
from knowledge.library.models import Library

WRITE_LABELS = {
    Route.MEMORY_ONLY: "Write MEMORY",
    Route.DOC_ONLY: "Write DOC",
    Route.BOTH: "Write BOTH",
    Route.AMEND_EXISTING: "Write amendment",
}
MEANINGS = {
    Route.MEMORY_ONLY: "A recurring pattern: a memory section, and no doc.",
    Route.DOC_ONLY: "A one-time solution: a doc, and no change to the memory file.",
    Route.BOTH: "A doc, and a memory section that points to it.",
    Route.AMEND_EXISTING: "An update at the end of the doc that covers this problem.",
}


class Source(NamedTuple):
    turn: int
    entry: Entry


class SourcedPart(NamedTuple):
    markdown: str
    sources: list[Source]


@dataclass(frozen=True)
class Option:
    """One choice of the Adjust routing step, with the files that it would write."""

    route: Route
    meaning: str
    changes: list[FileChange]
    note: str = ""


def review_context(proposal: Proposal, actor: Actor) -> dict[str, Any]:
    lesson, capture = Lesson.of(proposal), capture_of(proposal)
    is_open, library = capture.is_open_to(actor), Library.of(proposal.project)
    return {
        **preview_context(proposal, lesson, capture.conversation if is_open else None),
        "capture": capture,
        "is_open": is_open,
        "write_label": WRITE_LABELS[lesson.route],
        "categories": library.categories,
        "memory_section": memory_section_of(lesson, library),
        "report": report_of(proposal),
    }


def preview_context(
    proposal: Proposal, lesson: Lesson, excerpt: Conversation | None = None
) -> dict[str, Any]:
    library = Library.of(proposal.project)
    contents = contents_of(lesson, library.solutions_dir)
    turns = excerpt.turns if excerpt else []
    sources = {entry.id: Source(turn.number, entry) for turn in turns for entry in turn.entries}

    def sourced(part: drafts.Part) -> SourcedPart:
        cited = sorted(sources.keys() & set(part.section.sources))
        return SourcedPart(part.markdown, [sources[entry_id] for entry_id in cited])

    return {
        "lesson": lesson,
        "doc_path": contents.doc_path,
        "doc_parts": [sourced(part) for part in contents.doc],
        "memory_file": library.memory_file,
        "memory_part": contents.memory and sourced(contents.memory),
        "memory_title": contents.memory and drafts.memory_title(lesson.draft),
        "link": page_link(proposal.project, contents.doc_path or f"{library.solutions_dir}/_/_"),
    }


def routing_options(proposal: Proposal, lesson: Lesson) -> list[Option]:
    return [_option(proposal, lesson.routed(route)) for route in lesson.routes]


def memory_section_of(lesson: Lesson, library: Library) -> str:
    """The section as its route writes it or, for copying by hand, as BOTH would."""
    contents = contents_of(lesson, library.solutions_dir)
    part = contents.memory or drafts.memory_part(lesson.draft, contents.doc_path)
    return drafts.render_parts([part])


def report_of(proposal: Proposal) -> str | None:
    if proposal.status != Proposal.Status.PUBLISHED:
        return None
    capture = capture_of(proposal)
    return success_report(
        Lesson.of(proposal),
        steps=list(capture.job.steps.all()),
        written=[change.file for change in proposal.changes.all()],
        advice=list(capture.advisory_job.steps.all()) if capture.advisory_job else [],
    )


def _option(proposal: Proposal, lesson: Lesson) -> Option:
    meaning = MEANINGS[lesson.route]
    if lesson.lacks_names:
        return Option(lesson.route, meaning, [], "Give a category and a slug to see its files.")
    try:
        plan = plan_lesson(proposal.project, lesson, replacing=proposal)
    except (Conflict, WorkspaceError) as problem:
        return Option(lesson.route, meaning, [], str(problem))
    return Option(lesson.route, meaning, list(plan.changes))
