"""What prose and code have in common: quotes, and advice against something.

Repeats are bounded throughout this package, so reading takes linear time.
"""

import re

STRING = "(?:{})".format(
    "|".join(rf"{quote}(?>[^{quote}\\\n]{{1,500}}+|\\.){{0,40}}+{quote}" for quote in "'\"`")
)
QUOTED = rf"(?:(?<!\w){STRING}|“[^”\n]{{1,500}}”|\u2018[^\u2019\n]{{1,500}}\u2019)"

_AGAINST = r"never|do not|don['\u2019]t|avoid|instead of|rather than|not"
_SIGNS = re.compile(r"never|not|n['\u2019]t|avoid|instead|rather|replace|//")
_REJECTED = re.compile(
    rf"(?P<kept>{QUOTED})"
    rf"|(?<![\w.:-])(?:{_AGAINST})\s(?>{QUOTED}|\([^()\n]{{0,500}}\)|[^,;:.\n]|[.:](?=\S))*+"
    rf"|\breplace\s.{{1,200}}?\swith\s"
    r"|(?<!\S)//.*",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"\b(?:flaky|brittle|unreliable|unstable|broken|breaks|deprecated|obsolete|outdated|used to"
    r"|no longer|fails|(?:is|are) gone|(?:was|were) removed|(?:returns|gives) (?:a )?[45]\d\d"
    r"|does(?: not|n['\u2019]t) (?:work|exist))\b"
)
_CLAUSE = re.compile(
    rf"(?>{QUOTED}|\([^()\n]{{0,500}}\)|[.,](?=\S)|(?! (?:so|but|because|since) )[^.,;\n])++"
)
_OPERAND = re.compile(r"\w\(|[=/\d]|(?<!\w)[.#'\"`“]\w")
_ADVICE = re.compile(r"\b(?:use|prefer|target|wait|allow|click|press|go to|await|expect)\b")
_QUOTED = re.compile(QUOTED)
_ESCAPE = re.compile(r"""\\(['"`\\])""")


def advised(remedy: str) -> str:
    """The remedy without its comments and what it warns against."""
    if _FAULT.search(remedy.lower()):
        remedy = _CLAUSE.sub(_unless_faulted, remedy).lstrip(" ,;")
    if not _SIGNS.search(remedy.lower()):
        return remedy
    return _REJECTED.sub(lambda found: found["kept"] or " ", remedy).strip()


def prose_of(remedy: str) -> str:
    """In lower case, without what it quotes."""
    return _QUOTED.sub("", remedy).lower()


def _unless_faulted(clause: re.Match[str]) -> str:
    """Drops a clause such as "/admin is gone", whose operand is the one to avoid."""
    prose = prose_of(clause[0])
    is_complaint = _FAULT.search(prose) and not _ADVICE.search(prose)
    return "" if is_complaint and _OPERAND.search(clause[0]) else clause[0]


def unquoted(literal: str) -> str:
    return _ESCAPE.sub(r"\1", literal[1:-1]) if "\\" in literal else literal[1:-1]
