"""The observations on which a lesson is routed."""

import re
from pathlib import PurePosixPath

from knowledge.capture.agents.contract import Confidence, RoutingHint, Traits
from knowledge.capture.agents.offline.evidence.edits import is_test
from knowledge.capture.agents.offline.evidence.findings import Findings
from knowledge.capture.agents.offline.faults import faults_in
from knowledge.capture.agents.offline.language.words import any_of, topic
from knowledge.capture.agents.offline.sections.tags import TECHNOLOGY

_VERSION = re.compile(
    r"\b([A-Za-z][\w.-]{1,30})`?(?: version | ?[@=]=?| )v?(\d{1,3}\.\d+(?:\.\d+)?)\b(?! ?m?s\b)"
)
_VERSION_MATTERS = any_of(
    r"(?:up|down)grad\w+|deprecated|removed in|(?:newer|older|this|that) (?:\w+ )?version"
    r"|breaking change|pinn?(?:ed|ing)?|incompatible"
)
_RECURS = any_of(
    r"happened (?:twice|again|before)|keeps? \w+ing|recurring|every time"
    r"|common (?:mistake|pitfall|gotcha)|(?:second|third) time"
)
_TRAP = any_of(r"by default|(?:doesn't|does not) (?:respect|honou?r)|silently")
_FOR_ALL_CODE = re.compile(r"(?:Always|Never|\w+ (?:every|any))\b")
_RULE = any_of(r"always|never|must|instead of|rather than")


def find_traits(findings: Findings) -> Traits:
    sources = [path for path in findings.paths if not is_test(path)]
    folders = {PurePosixPath(path).parent for path in sources}
    size = sum(len(hunk.changed) for change in findings.remedy.changes for hunk in change.hunks)
    size += sum(snippet.text.count("\n") + 1 for snippet in findings.remedy.snippets)
    procedure = bool(findings.attempts) or findings.steps >= 6 or size > 15
    explained = sum(len(passage.text) for passage in findings.cause)
    substantial = (
        procedure
        or bool(findings.symptom.failure or findings.paths)
        or bool(findings.cause and findings.symptom.report)
    )
    general = _yields_general_rule(findings)
    recurs = general or bool(_RECURS.search(findings.prose)) or len(folders) > 2
    rule = bool(findings.advice or _RULE.search(" ".join(p.text for p in findings.remedy.notes)))
    return Traits(
        lookup=not substantial and size <= 1,
        procedure=procedure,
        cross_cutting=len(folders) > 2,
        # A fix in one file does not show that the fault cannot recur elsewhere.
        narrow_scope=not substantial and not rule,
        tooling_prevented=bool(sources)
        and len(sources) < len(findings.paths)
        and findings.verification.kind == "check",
        version_caveat=_version_caveat(findings),
        confusing_symptom=_is_confusing(findings),
        short_form=bool(findings.cause) and explained <= 500,
        needed_often=recurs,
        affects_authoring=general or (rule and bool(sources)),
        would_recur=recurs or bool(findings.advice),
        warrants_doc=substantial,
    )


def _yields_general_rule(findings: Findings) -> bool:
    """A well-known trap, a library that misleads, or a rule that someone stated for all code."""
    cause = " ".join(passage.text for passage in findings.cause)
    if not cause:
        return False
    if any(_FOR_ALL_CODE.match(advice) for advice in findings.advice):
        return True
    if not (findings.remedy.changes or findings.remedy.snippets):
        return False
    error = findings.symptom.failure.headline if findings.symptom.failure else ""
    return any(fault.is_general for fault in faults_in(f"{error} {cause}")) or bool(
        TECHNOLOGY.search(cause) and _TRAP.search(cause)
    )


def _version_caveat(findings: Findings) -> str:
    if not _VERSION_MATTERS.search(findings.prose):
        return ""
    for name, number in _VERSION.findall(findings.prose):
        if topic(name) and name.lower() not in ("version", "since", "takes"):
            return f"{name} {number}"
    return ""


def _is_confusing(findings: Findings) -> bool:
    if len(findings.attempts) > 1:
        return True
    failure = findings.symptom.failure
    cause = topic(" ".join(passage.text for passage in findings.cause))
    return bool(failure and cause and findings.steps >= 6 and not topic(failure.headline) & cause)


def suggest_routing(traits: Traits) -> tuple[RoutingHint, str]:
    if not traits.warrants_doc:
        return "MEMORY_ONLY", "The whole lesson is one short fact."
    if traits.short_form and (traits.would_recur or traits.cross_cutting):
        return "BOTH", "The fix needs a doc, and its short lesson is likely to be needed again."
    return "DOC_ONLY", "The symptom, cause and fix are worth looking up when it happens again."


def confidence_in(findings: Findings) -> Confidence:
    if not findings.cause or not (findings.symptom.failure or findings.symptom.report):
        return "low"
    return "high" if findings.verification.verified else "medium"
