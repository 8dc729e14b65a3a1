"""The eight advisors, which read a doc once it is published. They never change a file."""

import re
from dataclasses import dataclass

from core.llm.client import LanguageModel
from knowledge.capture.advisors.checks import (
    architecture,
    coverage,
    languages,
    performance,
    security,
    simplicity,
    toolchain,
    workflow,
)
from knowledge.capture.advisors.checks.rules import Check
from knowledge.capture.advisors.doc import PublishedDoc, read_fix
from knowledge.capture.advisors.model_review import MAX_FINDINGS, ask_for_findings

__all__ = ["ADVISORS", "Advisor", "AdvisorSkipped", "PublishedDoc", "matching_advisors", "review"]

CODE_HEAVY_LINES = 10


class AdvisorSkipped(Exception):
    """No offline check applies to the doc; the message says so."""


@dataclass(frozen=True)
class Advisor:
    name: str
    focus: str  # What a language model is asked to look for.
    checks: tuple[Check, ...]
    # Words that call for this advisor. Those in `topics` count anywhere; those in `labels` are too
    # common to trust in a title, and count only in the problem type, category and tags.
    topics: str = ""
    labels: str = ""
    reads_any_code: bool = False


ADVISORS = {
    advisor.name: advisor
    for advisor in (
        Advisor(
            "security-sentinel",
            "security: protections that the fix weakens, injection, leaked secrets, missing "
            "authorisation, and ways around the fix",
            security.CHECKS,
            topics="security auth authentication authorization oauth jwt xss csrf ssrf cors tls "
            "ssl certificate vulnerability cve",
            labels="injection secrets credentials permissions",
        ),
        Advisor(
            "performance-oracle",
            "performance: whether the gain was measured, how the fix scales, repeated queries, "
            "unbounded memory and stale caches",
            performance.CHECKS,
            topics="performance slow latency scalability throughput n+1 oom",
            labels="perf query queries scaling",
        ),
        Advisor(
            "architecture-strategist",
            "design: whether the fix sits in the right layer, the coupling or shared state that it "
            "adds, and other places with the same cause",
            architecture.CHECKS,
            topics="architecture coupling layering circular",
            labels="design",
        ),
        Advisor(
            "code-simplicity-reviewer",
            "simplicity: a smaller fix that would do, duplication, dead code, silenced errors and "
            "leftovers from debugging",
            simplicity.CHECKS,
            topics="simplification refactor refactoring duplication",
            labels="quality complexity lint",
        ),
        Advisor(
            "polyglot-reviewer",
            "the code itself: bugs, unhandled edge cases, traps of its language, and snippets that "
            "would not work as shown",
            languages.CHECKS,
            reads_any_code=True,
        ),
        Advisor(
            "best-practices-researcher",
            "builds and tooling: unpinned versions, deprecated options, overridden safeguards, and "
            "workarounds where the tool has a supported way",
            toolchain.CHECKS,
            topics="toolchain compiler bundler lockfile",
            labels="build schema dependency dependencies packaging",
        ),
        Advisor(
            "spec-flow-analyzer",
            "the procedure: missing or misordered steps, unstated preconditions, destructive "
            "commands without a warning, and how a reader knows that it worked",
            workflow.CHECKS,
            topics="workflow git ci",
            labels="process tooling deployment release",
        ),
        Advisor(
            "test-coverage-analyst",
            "tests: whether one would fail if the problem came back, cases left uncovered, and "
            "tests that were skipped, deleted or weakened",
            coverage.CHECKS,
            topics="test tests testing flaky pytest jest vitest rspec",
            labels="coverage regression",
        ),
    )
}


def matching_advisors(doc: PublishedDoc) -> list[Advisor]:
    labels = _words(" ".join([doc.problem_type, doc.category, *doc.tags]))
    topics = labels | _words(doc.title)
    code_lines = sum(len(part.added) + len(part.removed) for part in read_fix(doc).snippets)
    return [
        advisor
        for advisor in ADVISORS.values()
        if topics & _words(advisor.topics)
        or labels & _words(advisor.labels)
        or (advisor.reads_any_code and code_lines >= CODE_HEAVY_LINES)
    ]


def review(advisor: Advisor, doc: PublishedDoc, model: LanguageModel | None) -> list[str]:
    """The findings; none means that it looks good. Raises AdvisorSkipped or ModelFailed."""
    if model:
        return ask_for_findings(model, doc, focus=advisor.focus)
    fix = read_fix(doc)
    results = [findings for check in advisor.checks if (findings := check(fix)) is not None]
    if not results:
        raise AdvisorSkipped("The fix shows no code that this reviewer can check without a model.")
    return list(dict.fromkeys(finding for found in results for finding in found))[:MAX_FINDINGS]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9+]+", text.lower()))
