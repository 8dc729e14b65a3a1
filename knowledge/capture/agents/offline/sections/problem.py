"""The Problem section, and the paragraph above it."""

from knowledge.capture.agents.contract import Section
from knowledge.capture.agents.offline.evidence.findings import Attempt, Findings, Symptom
from knowledge.capture.agents.offline.language.markup import clip, code, fence, inert, listed, paragraphs
from knowledge.capture.agents.offline.sections.writing import section, write_passages


def problem_section(findings: Findings) -> Section:
    symptom = findings.symptom
    parts = [write_passages(symptom.report)]
    if symptom.failure and not _quoted_in_report(symptom):
        parts += [_introduce_failure(symptom), fence(symptom.failure.quote)]
    if not any(parts):
        parts = ["The conversation does not say how the problem showed itself."]
    if findings.attempts:
        parts += ["### What didn't work", "\n".join(map(_attempt_line, findings.attempts))]
    tried = [source for attempt in findings.attempts for source in attempt.sources]
    return section(paragraphs(parts), [*symptom.sources, *tried] or [p.source for p in findings.cause])


def _quoted_in_report(symptom: Symptom) -> bool:
    quote = symptom.failure.quote if symptom.failure else ""
    return any(quote in passage.text for passage in symptom.report)


def _introduce_failure(symptom: Symptom) -> str:
    test = symptom.failure.test if symptom.failure else ""
    if symptom.command:
        return f"{code(symptom.command)} fails{f' in {code(test)}' if test else ''} with:"
    if test:
        return f"{code(test)} fails with:"
    return "The error:" if symptom.report else "The failure shows as:"


def _attempt_line(attempt: Attempt) -> str:
    kept = "Not enough on its own." if attempt.kept else ""
    return "- " + inert(" ".join(filter(None, [attempt.action, kept, attempt.result])))


def context_section(findings: Findings, subject: str, components: list[str]) -> Section:
    """Who needs this doc and what it saves them, from facts that the other sections prove."""
    places = listed([code(clip(component, 80)) for component in components[:2]])
    if subject:
        when = f"Read this when {code(subject)} fails"
    else:
        when = f"Read this when you meet the {'error' if findings.symptom.failure else 'behaviour'} below"
    opening = f"{when}, or before changing {places}." if findings.paths else f"{when}."
    cost = ""
    if count := len(findings.attempts):
        tries = "One earlier attempt" if count == 1 else f"{count} earlier attempts"
        cost = f"{tries} did not solve it, so the obvious fix may not be the right one."
    elif findings.steps >= 10:
        cost = f"Finding and fixing it took {findings.steps} commands and look-ups."
    sources = [*findings.symptom.sources, *(p.source for p in findings.cause)]
    return section(f"{opening} {cost}".strip(), sources)
