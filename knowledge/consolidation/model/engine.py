"""Entries drawn by a language model. Whatever it cannot show in an artifact is dropped."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from core.llm.client import LanguageModel
from knowledge.consolidation.contract import Artifact, Finding, Kind
from knowledge.consolidation.extraction.summaries import subsystem_values
from knowledge.consolidation.model import prompts, schemas
from knowledge.consolidation.model.batches import Piece, batches
from knowledge.consolidation.model.known import Known, nearest
from knowledge.consolidation.model.quotes import Quotable
from knowledge.consolidation.notes.reading import read_note
from knowledge.subsystems.entries import Entry, Section, subsystem_name

_RECORDS = (Kind.VERIFICATION, Kind.EXECUTION_ORDER)  # They hold no knowledge.


def extract_with(
    model: LanguageModel,
    artifacts: Sequence[Artifact],
    *,
    vocabulary: Sequence[str],
    existing: Mapping[str, Sequence[Entry]],
) -> list[Finding]:
    """Oldest first. Raises ModelFailed."""
    known = [Known(name, entry) for name, entries in existing.items() for entry in entries]
    findings: list[Finding] = []
    for is_uat, run in groupby(filter(_matters, artifacts), lambda each: each.kind is Kind.UAT):
        if is_uat:
            # Which findings count is a rule, severe and fixed, and no model's judgement.
            findings += [finding for artifact in run for finding in read_note(artifact)]
            continue
        for pieces in batches(run):
            drawn = list(_ask(model, pieces, vocabulary, known))
            findings += drawn
            # The next call sees these too, so that a summary can overturn its phase's research.
            replaced = {finding.replaces for finding in drawn}
            known = [each for each in known if each.entry not in replaced]
            known += [Known(finding.subsystem, finding.entry) for finding in drawn]
    return findings


def _matters(artifact: Artifact) -> bool:
    if artifact.kind is Kind.DEBUG:
        return bool(read_note(artifact))  # An unresolved note holds only guesses.
    return artifact.kind not in _RECORDS


def _ask(
    model: LanguageModel, pieces: list[Piece], vocabulary: Sequence[str], known: list[Known]
) -> Iterator[Finding]:
    shown = nearest(known, "\n".join(piece.text for piece in pieces))
    prompt = prompts.prompt_for(pieces, vocabulary, shown)
    answer = model.ask(prompts.INSTRUCTIONS, prompt, schemas.Entries, schemas.LIMITS)
    sources = dict(enumerate(map(Quotable, pieces)))
    hints = [subsystem_values(piece.artifact.text) for piece in pieces]
    rivals: dict[int | None, Known] = dict(enumerate(shown))
    names = {subsystem_name(name): name for name in vocabulary}
    for drafted in sorted(answer.entries, key=lambda each: each.artifact):
        source = sources.get(drafted.artifact)
        if not source or not (passage := source.passage(drafted.quote)):
            continue
        artifact = source.piece.artifact
        if not (entry := _entry(drafted, artifact)):
            continue
        name = subsystem_name(drafted.subsystem)
        rival = rivals.get(drafted.replaces)
        yield Finding(
            entry=entry,
            passage=passage,
            kind=artifact.kind,
            source=artifact.source,
            hints=hints[drafted.artifact],
            subsystem=names.get(name, "") if names else name,
            replaces=rival.entry if rival else None,
        )


def _entry(drafted: schemas.Drafted, artifact: Artifact) -> Entry | None:
    """With only the fields that its section has; None if it lacks one that it needs."""
    section, title = drafted.section, drafted.title.strip(" *:")
    if section is Section.KEY_FILES:
        path = title.strip("`")
        is_named = path and path in artifact.text.replace("\\_", "_")
        return Entry(section=section, title=path, text=drafted.text) if is_named else None
    if not drafted.text.strip():
        return None
    if section is Section.DECISIONS:
        return Entry(
            section=section, text=drafted.text, rationale=drafted.rationale, source=artifact.source
        )
    return Entry(
        section=section, text=drafted.text, title=title if section is Section.PITFALLS else ""
    )
