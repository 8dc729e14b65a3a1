"""Turns a passage into a short statement that stands alone."""

import re
from collections.abc import Iterator

from core.text import one_line

MAX_PASSAGE = 4000

_ID = (
    r"\b(?:(?!(?:SHA|UTF|ISO|AES|RFC|CVE|PEP|HTTP|TLS|IEEE|CRC|RSA|GPT|BCP|ES|UTC)-)"
    r"(?:[A-Z]{2,10}-\d\d|[DT]-\d\d?)[a-z]?(?:(?:-|\.\.|/)\d\d?)*|SC ?#\d+"
    r"|(?:RESEARCH )?(?:Pitfall|Landmine|Unknown|Pattern|Rule|Task|Open Q(?:uestion)?) ?#?"
    r"(?:\d{1,2}[a-z]?|[A-Z])|[Pp]lans? \d+(?:-\d+)?)\b"
)
_HASH = r"`?\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,10}\b`?"
_IDS = rf"{_ID}(?:(?: ?[,/+&] ?| and | … ){_ID}){{0,8}}"
_CITATION = rf"(?:(?:per|see|from|commits?) )?(?:{_IDS}|{_HASH})"
_NUMBERING = rf"(?:{_IDS}|(?:Issue|Bug|Decision|Risk) \d+)(?: \([^()]{{0,40}}\))?"
_PAPERWORK = rf"(?:{_ID}|Discretion|\b(?:[A-Z]{{4,20}}\.md|CONTEXT|RESEARCH)\b)"
_JOINING = r"(?:and|or|is|are|was|for|in|on|to|so|as|at|by|from)\b"
_CLUTTER = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"`?\[(?:VERIFIED|ASSUMED|CITED)[^\]]{0,200}\]`?|[✅⚠✓❌\ufe0f]", ""),
        (r"\[([^\[\]]{1,200})\]\(https?:[^)]{1,300}\)", r"\1"),
        (r"^(?:\d{1,2}\. )?(?:\[(?:Rule[^\]]{0,60}|[ x]|Phase[^\]]{0,20})\]:? ?)?", ""),
        (rf"^\s*{_NUMBERING}(?:(?: [a-z]+){{0,2}}:| [—–-]|\.) ", ""),
        (r"^(?:Decision|Choice|Context|Pattern): ", ""),
        (
            r"(?:,| [—–-])? (?:as )?per (?:plan|\w+\.md)(?: (?:decision|spec)\w*)?(?=\.?$)",
            "",
        ),
        (rf"^{_IDS} (?=\S)", ""),
        (rf" ?\({_CITATION}(?: [\w-]+){{0,2}}\)", ""),
        (rf"(?:[,;]| [—–-]) {_CITATION}(?=\)|\.?$)", ""),
        (rf"(?<=\(){_CITATION}(?:[,;:]| [—–-]) ", ""),
        (rf" \([^()`]{{0,20}}?{_PAPERWORK}[^()`]{{0,36}}\)", ""),
        (rf" [—–-] (?:REQ |see )?{_PAPERWORK}[^.`]{{0,36}}\.?$", ""),
        (rf"\b(the|existing|only|avoid|with) {_IDS}(?= (?!{_JOINING})[a-z])", r"\1"),
        (rf",? (?:as )?per {_IDS}| (?:in )?commit {_HASH}", ""),
        (r"(?<=[a-z]\.[a-z]{2}):\d+(?:[-,]\d+)*|(?<=[a-z]\.[a-z]{3}):\d+(?:-\d+)?(?=`)", ""),
        (r" ?\((?:~?lines? ~?[\d–-]+|\d+ (?:lines|tests|LOC)|new|NEW|CRITICAL|HIGH|LOCKED)\)", ""),
    )
]
_CODE = re.compile(r"(`[^`]+`)")
_ENCLOSED = re.compile(r'`[^`]+`|"[^"]{1,200}"|\((?:[^()]|\([^()]*\)){0,400}\)')
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\.\.) |(?<=。)")
_CLAUSE_END = re.compile(r"; | — ")
_ADVICE = re.compile(
    r"\b(?:must|should|instead)\b|(?:^|[.;:—] )(?:use|always|never|do not|don't|avoid|add|keep|set"
    r"|call|make|pass|run|export|check|remove|drop|move|fix(?:ed)?|resolved|solved|switched)\b",
    re.IGNORECASE,
)
_REMEDIED = re.compile(
    r"\b(?:added|changed|used?|using|replaced|moved|fix\w*|resolved|needs?|requires?|workaround)\b"
    r"|\. (?-i:[A-Z][a-z]+ed) ",
    re.IGNORECASE,
)
_STATED_REASON = re.compile(r"(?: [—–-]+|[.;,])? (?:Why|Rationale|Reason): ")
_REASONS = [
    re.compile(r",? (?:because|since) | (?:—|–|--?) "),
    _SENTENCE_END,
    re.compile(
        r",? (?=to (?:avoid|prevent|keep|ensure|allow|preserve|match|enable) |so that )|,? (?=so )"
    ),
    re.compile(
        r"(?<!\bthat)(?<!\bwhich)(?<!\band)(?<!\bit)[,;:]? "
        r"(?=(?:avoids|prevents|ensures|allows|enables|reduces|preserves|preventing|avoiding) )"
    ),
    re.compile(r"; (?=\w+s )|:? (?=(?:for (?:better|simpl|consisten)))"),
    re.compile(r": (?=[^;:]{0,80}\b(?:cannot|can't|would|fails?|inaccessible)\b)"),
]
_REASON_CUE = re.compile(
    r"\b(?:because|since|so|otherwise|would|cannot|can't|already|needs?|needed|requires?|too|only"
    r"|avoid\w*|prevent\w*|ensur\w+|allows?|enables?|keeps?|reduc\w+|preserv\w+|provides?|makes?"
    r"|better|simpler|faster|safer?|cheap\w*|fails?|breaks?|broken|risk\w*|expects?|doesn't|why)\b",
    re.IGNORECASE,
)
_NOTHING = re.compile(
    r"(?:none|n/a|nothing|tbd)\b(?! of)|no (?:\w+ ){0,2}(?:issues|deviations|decisions|problems)"
    r"|see |claude.s discretion"
    r"|(?:the )?plan (?:was )?(?:executed|followed)|followed (?:the )?plan",
    re.IGNORECASE,
)
_MIN_CHOICE = 14
_MIN_LEAD = 45


def cleaned(text: str) -> str:
    """Without emphasis, and without the ids, hashes and marks that mean nothing later."""
    pieces = _CODE.split(text[:MAX_PASSAGE])
    text = "".join(each if each.startswith("`") else each.replace("**", "") for each in pieces)
    for pattern, replacement in _CLUTTER:
        text = pattern.sub(replacement, text)
    return one_line(text)


def says_nothing(text: str) -> bool:
    return not text or _NOTHING.match(text) is not None


def is_reason(text: str) -> bool:
    return _REASON_CUE.search(text) is not None


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in _spans(text, _SENTENCE_END)]


def lead(text: str, limit: int) -> str:
    """The first sentences that fit. It runs over the limit rather than stop mid-thought."""
    whole = [each for each in sentences(text) if each]
    # One that ends in a colon introduced code, which is gone.
    kept, *others = [each for each in whole if not each.endswith(":")] or whole[:1] or [""]
    for sentence in others:
        if len(kept) + len(sentence) > limit and len(kept) > _MIN_LEAD:
            break
        kept = f"{kept} {sentence}"
    if len(kept) > limit * 1.4:
        ends = [end for _, end in _spans(kept, _CLAUSE_END) if end > limit / 2]
        kept = kept[: max((end for end in ends if end <= limit * 1.4), default=ends[0])]
    return kept.rstrip(".:;, ")


def first_clause(text: str) -> str:
    clause = text[: next(_spans(text, re.compile(r"[;.:] | [—–-] | (?=\()")))[1]]
    return clause.rstrip(".:")


def split_reason(text: str) -> tuple[str, str]:
    """A choice and why it was made, parted at the plainest sign of a reason."""
    masked = _masked(text)
    stop = _SENTENCE_END.search(masked, _MIN_CHOICE)
    signs = (
        sign.search(masked, _MIN_CHOICE, stop.end() if stop else len(text))
        for sign in _REASONS
        # What follows the first sentence is as often a detail as a reason.
        if sign is not _SENTENCE_END or (stop and is_reason(text[stop.end() :]))
    )
    if sign := _STATED_REASON.search(masked, 1) or next(filter(None, signs), None):
        return text[: sign.start()].rstrip(".,"), text[sign.end() :]
    aside = re.fullmatch(r"(.{18,}?) \(((?!not |e\.g)(?:[^() ]+ ){2,}[^()]+)\)\.?", text)
    return (aside[1], aside[2]) if aside else (text, "")


def has_remedy(text: str) -> bool:
    return bool(_ADVICE.search(text) or _REMEDIED.search(text))


def advice(text: str, limit: int) -> str:
    """The opening of a passage, and the sentence that says what to do, wherever that stands."""
    opening = lead(text, limit)
    later = (each for each in sentences(text) if each.rstrip(".") not in opening)
    if _ADVICE.search(opening) or not (remedy := next(filter(_ADVICE.search, later), "")):
        return opening
    return f"{opening}. {lead(remedy, limit)}"


def split_title(text: str) -> tuple[str, str]:
    """A trap told in one passage: what it is about, and the rest."""
    bold = re.match(r"\*\*(.{8,160}?)\*\*[:.]?\s*(?:[—–-] )?(?![a-z]+\b(?<![:.]\*\*))(.+)", text)
    if bold:
        return cleaned(bold[1]).rstrip(".:"), cleaned(bold[2])
    text = cleaned(text)
    cut = re.compile(r"[:.;] | [—–-] |。|,? (?=because )").search(_masked(text), 12)
    return (text[: cut.start()], text[cut.end() :]) if cut else ("", text)


def _masked(text: str) -> str:
    """Punctuation in code, quotes and brackets ends nothing."""
    return _ENCLOSED.sub(lambda match: match[0][0] + "_" * (len(match[0]) - 1), text)


def _spans(text: str, separator: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for match in separator.finditer(_masked(text)):
        yield start, match.start()
        start = match.end()
    yield start, len(text)
