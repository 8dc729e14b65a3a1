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
from knowledge.capture.passages import Passage, closest_first, passages
from knowledge.capture.plans import contents_of, plan_lesson
from knowledge.capture.preflight import current_warnings
from knowledge.capture.report import success_report
from knowledge.capture.routing import Route
from knowledge.capture.transcripts.conversation import Conversation, Entry
from knowledge.capture.twins import twin_warnings
from knowledge.library.links import page_link
from knowledge.library.models import Library

WRITE_LABELS = {
    Route.MEMORY_ONLY: "Write MEMORY",
    Route.DOC_ONLY: "Write DOC",
    Route.BOTH: "Write BOTH",
    Route.AMEND_EXISTING: "Write amendment",
}
MEANINGS = {
    Route.MEMORY_ONLY: "Adds a section to {memory}. Writes no doc.",
    Route.DOC_ONLY: "Writes a new doc. Leaves {memory} as it is.",
    Route.BOTH: "Writes a new doc, and adds a section to {memory} with the lesson and a link.",
    Route.AMEND_EXISTING: "Adds an update to the doc on this problem. Leaves {memory} as it is.",
}
POINTER_MEANING = "Writes a new doc, and adds one bullet to {memory} that links the symptom to it."


class Source(NamedTuple):
    turn: int
    entry: Entry
    said: list[Passage]  # Of a prompt or a reply.
    printed: list[Passage]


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
        "warnings": warnings_of(proposal, current_warnings(library)),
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
    turn_of = {entry.id: turn.number for turn in turns for entry in turn.entries}
    entries = [entry for turn in turns for entry in turn.entries]

    def sourced(part: drafts.Part) -> SourcedPart:
        text, cited = part.section.markdown, set(part.section.sources)
        ranked = closest_first([entry for entry in entries if entry.id in cited], text)
        return SourcedPart(part.markdown, [_source(turn_of[e.id], e, text) for e in ranked])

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
    memory_file = Library.of(proposal.project).memory_file
    return [_option(proposal, lesson.routed(route), memory_file) for route in lesson.routes]


def warnings_of(proposal: Proposal, about_workspace: list[str]) -> list[str]:
    """What other publications can change is never stored, and matters only until a decision."""
    if not proposal.is_waiting:
        return list(proposal.warnings)
    return [*twin_warnings(proposal), *proposal.warnings, *about_workspace]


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


def _source(turn: int, entry: Entry, section: str) -> Source:
    said = entry.text if entry.kind in ("prompt", "reply") else ""
    return Source(turn, entry, passages(said, section), passages(entry.output, section))


def _option(proposal: Proposal, lesson: Lesson, memory_file: str) -> Option:
    wording = POINTER_MEANING if lesson.writes_pointer else MEANINGS[lesson.route]
    meaning = wording.format(memory=memory_file)
    if lesson.lacks_names:
        return Option(lesson.route, meaning, [], "Give a category and a slug to see its files.")
    try:
        plan = plan_lesson(proposal.project, lesson, replacing=proposal)
    except (Conflict, WorkspaceError) as problem:
        return Option(lesson.route, meaning, [], str(problem))
    return Option(lesson.route, meaning, list(plan.changes))
