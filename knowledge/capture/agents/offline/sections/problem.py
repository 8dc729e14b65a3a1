"""The Problem section."""

from knowledge.capture.agents.contract import Section
from knowledge.capture.agents.offline.evidence.findings import Attempt, Findings, Symptom
from knowledge.capture.agents.offline.language.markup import code, fence, inert, paragraphs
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
    return section(
        paragraphs(parts), [*symptom.sources, *tried] or [p.source for p in findings.cause]
    )


def _quoted_in_report(symptom: Symptom) -> bool:
    quote = symptom.failure.quote if symptom.failure else ""
    return any(quote in passage.text for passage in symptom.report)


def _introduce_failure(symptom: Symptom) -> str:
    test = symptom.failure.test if symptom.failure else ""
    if symptom.command:
        inside = f" in {code(test)}" if test and test not in symptom.command else ""
        return f"{code(symptom.command)} fails{inside} with:"
    if test:
        return f"{code(test)} fails with:"
    return "The error reads:"


def _attempt_line(attempt: Attempt) -> str:
    kept = "(Kept, but not enough on its own.)" if attempt.kept else ""
    return "- " + inert(
        " ".join(
            filter(None, [attempt.action, attempt.result and f"*Result:* {attempt.result}", kept])
        )
    )
