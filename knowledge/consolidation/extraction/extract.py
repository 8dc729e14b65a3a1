"""The offline engine: planning artifacts in, curated findings out."""

from collections import defaultdict
from collections.abc import Sequence

from knowledge.consolidation.contract import Artifact, Finding, Kind
from knowledge.consolidation.extraction.candidates import Candidate
from knowledge.consolidation.extraction.curation import curated, size
from knowledge.consolidation.extraction.design import read_design
from knowledge.consolidation.extraction.likeness import is_told
from knowledge.consolidation.extraction.preparation import read_context, read_plan, read_research
from knowledge.consolidation.extraction.summaries import read_summary
from knowledge.consolidation.notes.reading import read_note

# How much of an artifact's length its phase may spend. Research is mostly examples and sources.
SHARES = {
    Kind.CONTEXT: 0.128,
    Kind.DESIGN: 0.128,
    Kind.RESEARCH: 0.11,
    Kind.SUMMARY: 0.128,
    Kind.QUICK: 0.1,
}
# Short artifacts have little padding to lose.
MIN_BUDGET = 1500
MIN_QUICK_BUDGET = 600

_NOTES = {Kind.DEBUG, Kind.UAT, Kind.DECISIONS, Kind.LEARNINGS}


def extract(artifacts: Sequence[Artifact]) -> list[Finding]:
    """Oldest first. A phase gives the same findings alone as among others."""
    works: defaultdict[tuple[str, str], list[Artifact]] = defaultdict(list)
    for artifact in artifacts:
        works[artifact.source, artifact.path.rpartition("/")[0]].append(artifact)
    findings = [finding for work in works.values() for finding in _findings(work)]
    places = {artifact.path: place for place, artifact in enumerate(artifacts)}
    return sorted(findings, key=lambda finding: places.get(finding.passage.path, len(places)))


def _findings(work: Sequence[Artifact]) -> list[Finding]:
    designs = [found for each in work if each.kind is Kind.DESIGN for found in read_design(each)]
    notes = [found for each in work if each.kind in _NOTES for found in read_note(each)]
    budget = sum(SHARES.get(each.kind, 0) * len(each.text) for each in work)
    budget -= sum(size(finding.entry) for finding in designs)
    floor = MIN_QUICK_BUDGET if work[0].kind is Kind.QUICK else MIN_BUDGET
    findings = curated(_candidates(work), budget=max(budget, floor))
    # Plans get deleted, so they must not push out anything that a second run would keep.
    approaches = [each.finding for plan in _carried_out(work) for each in read_plan(plan)]
    return [*findings, *designs, *notes, *(it for it in approaches if not is_told(it, findings))]


def _candidates(work: Sequence[Artifact]) -> list[Candidate]:
    has_context = any(each.kind is Kind.CONTEXT for each in work)
    done = "\n".join(each.text for each in work if each.kind is Kind.SUMMARY).lower()
    candidates = []
    for artifact in work:
        match artifact.kind:
            case Kind.CONTEXT:
                candidates += read_context(artifact)
            case Kind.RESEARCH:
                candidates += read_research(artifact, has_context=has_context, done=done)
            case Kind.SUMMARY | Kind.QUICK:
                candidates += read_summary(artifact)
    return candidates


def _carried_out(work: Sequence[Artifact]) -> list[Artifact]:
    paths = {each.path.upper() for each in work}
    plans = (
        (each, *each.path.upper().rpartition("PLAN")) for each in work if each.kind is Kind.PLAN
    )
    return [plan for plan, start, _, end in plans if f"{start}SUMMARY{end}" in paths]
