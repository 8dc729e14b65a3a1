"""The Context Analyzer's and the Solution Extractor's answers, put together from findings."""

import re
from dataclasses import replace

from knowledge.capture.agents.contract import Analysis, Section, Solution
from knowledge.capture.agents.offline.category import rank_categories
from knowledge.capture.agents.offline.evidence.commands import program, purposes
from knowledge.capture.agents.offline.evidence.findings import Findings
from knowledge.capture.agents.offline.evidence.rounds import is_slip
from knowledge.capture.agents.offline.faults import is_lint
from knowledge.capture.agents.offline.language.markup import as_sentence, clip, plain
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.sections.fix import fix_section, fix_summary, key_snippet
from knowledge.capture.agents.offline.sections.opening import opening_section
from knowledge.capture.agents.offline.sections.problem import problem_section
from knowledge.capture.agents.offline.sections.tags import TECHNOLOGY, find_tags
from knowledge.capture.agents.offline.sections.title import write_title
from knowledge.capture.agents.offline.sections.traits import (
    confidence_in,
    find_traits,
    suggest_routing,
)
from knowledge.capture.agents.offline.sections.writing import section, summarise, write_passages

MAX_COMPONENTS = 6

_LEAD_IN = re.compile(
    r"^The (?:\w+ )?(?:issue|problem|bug|cause|error)(?: message| here)? "
    r"(?:(?:is|was|indicates|suggests) that|(?:is|was)(?: clear)?(?::| [—–-])) "
    r"|^(?:The tests? (?:is|are) failing|(?:That|This|The error) (?:happens|occurs)) "
    r"(?:because (?!of )|when (?=[^,]*$))"
)
_FILE = re.compile(
    r"(?<![\w/.:-])(?:[\w.-]+/)*[\w-]+\.(?:py|[jt]sx?|go|rs|rb|java|ya?ml|toml|json|conf|sh|tf"
    r"|ini|php|kt|cs|swift|cpp|sql)\b(?!\()"
)


def write_analysis(findings: Findings, hint: str) -> Analysis:
    title = write_title(findings, hint)
    components = _components(findings)
    description = _describe(findings, title, components)
    traits = find_traits(findings)
    routing, rationale = suggest_routing(traits)
    failure = findings.symptom.failure
    return Analysis(
        problem_type=_problem_type(description),
        title=title,
        description=description,
        context=opening_section(findings, title, _direct(findings.cause)),
        symptoms=list(failure.lines[:3])
        if failure
        else [p.text for p in findings.symptom.report[:2]],
        components=components,
        tags=find_tags(findings, components),
        references=findings.references,
        routing_hint=routing,
        confidence=confidence_in(findings),
        rationale=rationale,
        traits=traits,
    )


def write_solution(findings: Findings) -> Solution:
    verification = findings.verification
    return Solution(
        problem=problem_section(findings),
        root_cause=_root_cause(findings),
        fix=fix_section(findings),
        verified=verification.verified,
        cause_summary=summarise(_direct(findings.cause)),
        fix_summary=fix_summary(findings),
        key_snippet=key_snippet(findings),
        check=clip(
            verification.detail if verification.kind == "check" else findings.symptom.command, 160
        ),
        dead_ends=[f"{attempt.action} {attempt.result}".strip() for attempt in findings.attempts],
        stated_advice=findings.advice,
    )


def _root_cause(findings: Findings) -> Section:
    if findings.cause:
        return section(write_passages(_direct(findings.cause)), (p.source for p in findings.cause))
    text = (
        "The conversation does not state the cause; the change under Fix is the only evidence of "
        "it."
    )
    return section(text, fix_section(findings).sources)


def _direct(cause: list[Passage]) -> list[Passage]:
    """Under the heading Root Cause, "The issue is that" goes without saying."""
    return [replace(passage, text=_LEAD_IN.sub("", passage.text)) for passage in cause]


def _describe(findings: Findings, title: str, components: list[str]) -> str:
    """The title, then the cause: the classifier sees nothing else, and names the file from it."""
    why = "; ".join(plain(passage.text).rstrip(".:") for passage in _direct(findings.cause)[:3])
    facts = [
        _kind_of_error(findings),
        *(f"fixed in {path}" for path in components[:1] if "." in path),
    ]
    where = f" ({', '.join(filter(None, facts))})" if any(facts) else ""
    return (
        f"{as_sentence(title.rstrip('…'))} "
        f"{as_sentence(clip(why or plain(fix_summary(findings)).rstrip('.'), 400) + where)}"
    )


def _kind_of_error(findings: Findings) -> str:
    failure, ran = findings.symptom.failure, purposes(findings.symptom.command)
    if failure is None:
        return ""
    if is_lint(failure.headline) or (ran == {"lint"} and "typecheck" not in failure.quote):
        return "a lint error"
    return "a compile error" if is_slip(failure) else "the build failed" if ran == {"build"} else ""


def _components(findings: Findings) -> list[str]:
    quote = findings.symptom.failure.quote if findings.symptom.failure else ""
    text = f"{findings.prose} {program(findings.symptom.command)} {quote}"
    named = [] if findings.remedy.snippets and findings.steps else _FILE.findall(text)
    systems = [name.lower() for name in TECHNOLOGY.findall(text)]
    files = [name for name in named if name.lower() not in ("node.js", "next.js", "vue.js")]
    return list(dict.fromkeys(findings.paths or files[:2] or systems[:2]))[:MAX_COMPONENTS]


def _problem_type(description: str) -> str:
    if re.search(r"(?i)\b(?:slow\w*|latency|delay|N\+1|memory leak|performance)\b", description):
        return "performance"
    scores = rank_categories(description)
    return max(scores, key=lambda name: scores[name]) if any(scores.values()) else "unknown"
