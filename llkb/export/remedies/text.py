"""What prose and code have in common: quotes, and advice against something.

Repeats are bounded throughout this package, so reading takes linear time.
"""

import re

STRING = "(?:{})".format(
    "|".join(rf"{quote}(?:[^{quote}\\\n]{{1,500}}+|\\.){{0,40}}+{quote}" for quote in "'\"`")
)
QUOTED = rf"(?:(?<!\w){STRING}|“[^”\n]{{1,500}}”|\u2018[^\u2019\n]{{1,500}}\u2019)"

_AGAINST = r"never|do not|don['\u2019]t|avoid|instead of|rather than|not"
_SIGNS = re.compile(r"never|not|n['\u2019]t|avoid|instead|rather|replace|//")
_REJECTED = re.compile(
    rf"(?P<kept>{QUOTED})"
    rf"|(?<![\w.:-])(?:{_AGAINST})\s(?:{QUOTED}|\([^()\n]{{0,500}}\)|[^,;:.\n]|[.:](?=\S))*+"
    rf"|\breplace\s.{{1,200}}?\swith\s"
    r"|(?<!\S)//.*",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"""\\(['"`\\])""")


def advised(remedy: str) -> str:
    """The remedy without its comments and what it warns against."""
    if not _SIGNS.search(remedy.lower()):
        return remedy
    return _REJECTED.sub(lambda found: found["kept"] or " ", remedy).strip()


def unquoted(literal: str) -> str:
    return _ESCAPE.sub(r"\1", literal[1:-1]) if "\\" in literal else literal[1:-1]
