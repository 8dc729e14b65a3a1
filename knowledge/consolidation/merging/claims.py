"""What an entry asserts: its subject, its values, and what it chooses and turns down."""

import re
from dataclasses import dataclass

from knowledge.consolidation.merging.places import Placement, placement_in, symbols_in
from knowledge.consolidation.merging.words import terms_of
from knowledge.subsystems.entries import Entry, Section

Terms = frozenset[str]

_UNITS = """ms s sec second min minute h hour day week kb mb gb px rem em % x""".split()  # noqa: SIM905
_VALUE = re.compile(
    rf"#[0-9a-f]{{3,8}}\b|\b(?:true|false)\b|(?<![\w.#-])\d[\d.,x]{{0,20}}(?<![.,])"
    rf"(?: ?(?:{'|'.join(_UNITS)})s?)?(?!\w)"
)
# A number behind one of these words is a name, and another number names another thing.
_LABEL = re.compile(
    r"\b(?:migration|revision|step|phase|plan|task|wave|http|status|error|code|level|tier|rule|"
    r"option|case|stage|table|pitfall|rfc|issue) #?$"
)
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without)\b|n['’]t\b")
_CLAUSE_END = re.compile(r"[;()—–→]|[,.:] | -+ | (?:because|since|so|which|but|to avoid) ")
_PHRASE_END = re.compile(r" (?:for|in|on|to|at|from|with|when|as|during|after|before|and|via) ")
_SCOPE = re.compile(r" (?:for|in|on|during|when) (.+)")
_GONE = "removed|reverted|dropped|disabled|abandoned|retired"
_INSTEAD = "instead of|rather than|in place of|replaces|replacing|replaced"
_SUBJECT = r"^(?P<no>.{1,60}?) (?:is |was |are |were )?"
_TURNS = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:switch|migrat|mov|chang)\w* (?:\w+ ){0,3}?from (?P<no>.{1,60}?) to (?P<yes>.+)",
        rf"{_SUBJECT}(?:replaced|superseded) (?:by|with) (?P<yes>.+)",
        r"^(?:replaced?|swap(?:ped)?) (?P<no>.{1,60}?) (?:with|by|for) (?P<yes>.+)",
        rf"^(?P<yes>.+?)[ ,(]{{1,3}}(?:{_INSTEAD}) (?P<no>.+)",
        r"^(?P<yes>.+?)(?:, | \()not (?P<no>.+)",
        rf"^(?:{_GONE}|remove|revert|drop|disable|stop(?:ped)? using|no longer uses?) (?P<no>.+)",
        rf"{_SUBJECT}(?:{_GONE})(?=$|[.,;]| (?:in|for|from|to) )",
    )
]
_OVER = re.compile(
    r"^(?P<yes>.+?)(?<!precedence)(?<!priority)(?<!iterate)(?<!loop) over (?P<no>\D.*)"
)
_EMPHASIS = re.compile(r" \(not (?:just|only|merely) [^()]*\)")  # It turns nothing down.
_COMPARED_LENGTH = 400  # An entry makes its point first.


@dataclass(frozen=True)
class Claim:
    terms: Terms  # Of the whole entry.
    said: Terms  # Without the rationale.
    subject: Terms  # What is said, without its values.
    values: frozenset[str]
    lead: Terms  # What it puts forward.
    rejected: Terms  # What it turns down or takes away.
    scope: Terms  # What for, or where.
    is_negated: bool
    symbols: frozenset[str]  # The code that it names.
    placement: Placement | None


def claim_of(entry: Entry) -> Claim:
    said = _EMPHASIS.sub("", ": ".join(filter(None, [entry.title, entry.text])))
    plain = said[:_COMPARED_LENGTH].replace("`", "").replace("*", "")
    text = plain.casefold()
    values = [m[0] for m in _VALUE.finditer(text) if not _LABEL.search(text[: m.start()][-12:])]
    chosen, turned_down = _sides(text, is_decision=entry.section is Section.DECISIONS)
    lead = terms_of(_phrase(chosen))
    scope = _SCOPE.search(_clause(text))
    return Claim(
        terms=terms_of(_EMPHASIS.sub("", entry.words)),
        said=terms_of(said),
        subject=terms_of(said) - terms_of(" ".join(values)),
        values=frozenset(value.replace(" ", "").replace(",", "") for value in values),
        lead=lead,
        rejected=terms_of(_phrase(turned_down)) - lead,
        scope=terms_of(scope[1]) if scope else frozenset(),
        is_negated=bool(_NEGATION.search(_clause(chosen))),
        symbols=symbols_in(plain),
        placement=placement_in(plain),
    )


def _sides(text: str, *, is_decision: bool) -> tuple[str, str]:
    for pattern in [*_TURNS, _OVER] if is_decision else _TURNS:
        if match := pattern.search(text):
            return match.groupdict().get("yes", ""), match["no"]
    return text, ""


def _clause(text: str) -> str:
    return _CLAUSE_END.split(text, maxsplit=1)[0]


def _phrase(text: str) -> str:
    return _PHRASE_END.split(_clause(text), maxsplit=1)[0]
