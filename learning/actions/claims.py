"""Reads an action's words for the places where it may have applied a lesson."""

import re
from dataclasses import dataclass

from core.text import one_line
from learning.actions.deeds import (
    INTENDING,
    NEGATION,
    deeds_in,
    is_undone,
    verbs_in,
    with_habits_stopped,
)
from learning.actions.models import Application
from learning.actions.vocabulary import Terms, without_labels

Kind = Application.Kind

MAX_SENTENCE_LENGTH = 1_000
MAX_CLAIMS = 20

_THE = r"(?:(?:the|a|an|my|our|this|that|these|another|any) )?"
_PAST = r"(?:previous|prior|past|earlier|last|old|same|known)"
_LESSON = r"(?:learnings?|lessons?)(?: learn(?:ed|t))?"
_APPLY = r"(?:appl(?:y|ying|ied)|us(?:e|ing|ed)|reus(?:e|ing|ed)|follow(?:ing|ed)?)"
_AVOID = r"(?:to )?(?:prevent|avoid)(?:s|ing|ed)?"
# The best-paid family comes first, and wins when a sentence has several.
_FAMILIES = {
    Kind.PATTERN_BREAKING: rf"(?:break(?:s|ing)?|broke) {_THE}(?:\w+ )?(?:pattern|cycle|habit)",
    Kind.PREVENTION: (
        rf"{_AVOID} {_THE}(?:repeat(?:s|ing)?|repetition|re-?o?c?currence)(?: of)?"
        rf"|{_AVOID} {_THE}{_PAST}(?: (?:error|mistake|failure|issue|bug)s?)?"
        rf"|{_AVOID}(?=[^,;]{{1,100}} (?:again|recurring)\b)"
        r"|(?:so as )?(?:not to|to not) repeat|so (?:that )?(?:I|we) (?:do not|don't) repeat"
    ),
    Kind.IMPROVEMENT: (
        rf"improv(?:e|ing|ed|ement) (?:from|(?:on|upon|over) {_THE}{_PAST})"
        rf"|better than (?:before|{_THE}{_PAST})"
    ),
    Kind.EXPLICIT_REFERENCE: (
        rf"(?:based on|building on|according to|per|thanks to|{_APPLY}) {_THE}(?:{_PAST} )?"
        rf"{_LESSON}(?: from)?|learn(?:ed|t|ing) from {_THE}(?:{_PAST})?"
    ),
    Kind.PATTERN_APPLICATION: rf"{_APPLY} {_THE}(?:\w+ )?patterns?(?: from)?",
    Kind.EXPERIENCE_REFERENCE: (
        rf"(?:from|based on|drawing on|in) {_THE}(?:{_PAST} )?experience"
        r"|learn(?:ed|t) (?:that|to|the hard way|last time)"
    ),
}
_PHRASES = {
    kind: re.compile(rf"\b(?:{pattern})(?![\w-])", re.IGNORECASE)
    for kind, pattern in _FAMILIES.items()
}
_NAME = re.compile(r"\bLearning-(?=[\w@-]{0,200}[A-Z\d])[\w@-]{0,190}\w")
_QUOTED = re.compile("\N{OBJECT REPLACEMENT CHARACTER}")  # Stands where a name stood.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n")
_CLAUSE_END = re.compile(r"[,;—–]|:\s|\s-\s|\b(?:I|we|so|by)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    kind: Kind
    evidence: str
    names: tuple[str, ...]  # Of the learnings that it quotes.
    citation: str  # Its words for which lesson it means.
    deed: str  # Its words for what was done.
    verbs: Terms


def claims_in(content: str) -> list[Claim]:
    """Each sentence that tells of a deed. Those that cite a lesson come first."""
    parts = (one_line(part) for part in _SENTENCE_END.split(content))
    sentences = [part[:MAX_SENTENCE_LENGTH] for part in parts if part]
    citing = {at: kind for at, sentence in enumerate(sentences) if (kind := _kind_of(sentence))}
    plain = {at: sentence for at, sentence in enumerate(sentences) if at not in citing}
    claims = []
    for at, kind in citing.items():
        evidence = sentences[at]
        citation, deed = _split(evidence, kind)
        if not verbs_in(deed):  # "Applying the lesson from X. Checked Y."
            beside = at + 1 if at + 1 in plain else at - 1
            if beside in plain:
                deed = _plain(plain.pop(beside))
                evidence = " ".join(sentences[min(at, beside) : max(at, beside) + 1])
        if not _is_disowned(sentences[at], kind) and (verbs := deeds_in(deed)):
            names = tuple(dict.fromkeys(_NAME.findall(evidence)))
            claims.append(Claim(kind, evidence, names, citation, deed, verbs))
    for sentence in plain.values():
        deed = _plain(sentence)
        if (verbs := deeds_in(deed)) and not INTENDING.search(deed[: verbs_in(deed)[0].start()]):
            claims.append(Claim(Kind.IMPLICIT, sentence, (), "", deed, verbs))
    return claims[:MAX_CLAIMS]


def _plain(sentence: str) -> str:
    """Without learnings' names, whose words would make any citation look relevant."""
    text = _NAME.sub(_QUOTED.pattern, sentence.replace("’", "'"))
    return with_habits_stopped(without_labels(text))


def _kind_of(sentence: str) -> Kind | None:
    text = _plain(sentence)
    quoting = Kind.EXPLICIT_REFERENCE if _QUOTED.search(text) else None
    return next((kind for kind, phrase in _PHRASES.items() if phrase.search(text)), quoting)


def _around_phrase(sentence: str, kind: Kind) -> tuple[str, str]:
    text = _plain(sentence)
    phrase = _PHRASES[kind] if _PHRASES[kind].search(text) else _QUOTED
    before, after = phrase.split(text, maxsplit=1)
    return before, after


def _split(sentence: str, kind: Kind) -> tuple[str, str]:
    """The words that the phrase governs, and the rest."""
    before, after = _around_phrase(sentence, kind)
    end = _CLAUSE_END.search(after) or next(iter(verbs_in(after)), None)
    cut = end.start() if end else len(after)
    rest = f"{before}, {after[cut:]}"
    for phrase in _PHRASES.values():
        rest = phrase.sub(" ", rest)
    return after[:cut], re.sub(rf"(?i)\b{_APPLY} \W?{_QUOTED.pattern}", " ", rest)


def _is_disowned(sentence: str, kind: Kind) -> bool:
    before, _ = _around_phrase(sentence, kind)
    lead = " ".join(re.split(r"[,;:]", before)[-1].split()[-3:])
    is_ignored = re.search(r"(?i)\b(?:ignor|skip|against|contrary|forg[eo]t)", lead)
    # "…is not empty to prevent a repeat" negates nothing.
    is_negated = NEGATION.search(lead) and not deeds_in(before)
    return bool(is_ignored or is_negated or is_undone(before))
