"""A pitfall's advice to use something that a later decision has turned down."""

import re
from collections.abc import Iterable

from knowledge.consolidation.contract import Finding, Kind
from knowledge.consolidation.merging.claims import Claim, Terms, claim_of
from knowledge.subsystems.entries import Entry, Section

_BETWEEN_CLAUSES = re.compile(r"(?<=[.;]) ")
_ADVICE = re.compile(r"(?:use|prefer) ", re.I)


def advises_against(pitfall: Entry, decision: Claim) -> bool:
    clauses = _BETWEEN_CLAUSES.split(pitfall.text)
    return bool(decision.rejected) and decision.rejected in map(_advised, clauses)


def without_overturned_advice(findings: Iterable[Finding]) -> list[Finding]:
    """The trap stays. Only work that was done, and for no narrower purpose, overturns advice."""
    rejected: set[Terms] = set()
    kept = []
    for finding in reversed([*findings]):
        entry = finding.entry
        if entry.section is Section.DECISIONS and finding.kind is Kind.SUMMARY:
            claim = claim_of(entry)
            if claim.rejected and not claim.scope:
                rejected.add(claim.rejected)
        elif entry.section is Section.PITFALLS and rejected:
            clauses = _BETWEEN_CLAUSES.split(entry.text)
            left = [clause for clause in clauses if _advised(clause) not in rejected]
            if left and left != clauses:
                entry = entry.model_copy(update={"text": " ".join(left).rstrip(";")})
        kept.append(finding.model_copy(update={"entry": entry}))
    return kept[::-1]


def _advised(clause: str) -> Terms:
    if not _ADVICE.match(clause):
        return frozenset()
    return claim_of(Entry(section=Section.ARCHITECTURE, text=clause.rstrip("."))).lead
