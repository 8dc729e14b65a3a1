"""Replaces what varies between occurrences of one error, and keeps what names it."""

import re
from functools import lru_cache
from http import HTTPStatus

ANY = "<*>"

_QUOTED = r"""(?:b?'[^']{0,200}'|"[^"]{0,200}"|`[^`]{0,200}`)"""
_REASONS = "|".join(rf"{code.value}\W{{1,3}}{re.escape(code.phrase)}" for code in HTTPStatus)
_STATUSES = "|".join(str(code.value) for code in HTTPStatus)
# Numbers that say which error this is. Each alternative captures one.
_CODE = re.compile(
    rf"""(?:status|\bcode|[a-z_]code|errno|\berr|error|\bexit|exited|\bsignal|sqlstate|\brc)
            (?:\ with|\ of|\ was|\ is)?[\s"':=(\[#]{{1,4}}
            (-?\d{{1,5}}|0x[0-9a-f]{{1,8}}|\d\d[0-9a-z]{{3}})(?![\w/-]|[.:]\d|\ (?:ms|bytes))
      | (?:\bhttp(?:/[\d.]{{1,3}})?|\breturned|\bresponded|\bresponse|\bgot|\breceived|\bexpected
            |\banswered|failed|->|\b(?:get|post|put|patch|delete)\ \S{{1,200}})
            (?:\ with|\ an?)?[\s"':=(\[<]{{1,4}}({_STATUSES})(?![\w/-]|[.:]\d|\ (?:ms|bytes|rows))
      | (?<![\w.:/-])(?=[1-5]\d\d\W)(?={_REASONS}|\d{{3}}\ (?:client\ |server\ )?error)(\d{{3}})
      | ^curl:\ \((\d+) | \bassert\ ({_STATUSES})(?=\ ==\ (?:{_STATUSES})$)
      | (?-i:\b((?:[A-Z]{{1,3}}\d{{3,5}}|(?:ORA|PLS|ERR|CVE)[-_]\d[\d-]{{2,12}}))(?=[\]:),]|\ |$))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DATE = re.compile(
    r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\d\d? )?)?"
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?=[ /-]{1,2}\d)"
)
_QUANTITY = re.compile(
    r"(?<=\d) ?(?:[KMGT]i?B|[kmgt]b|bytes?|[mnµu]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?)\b"
)
# Data that a message quotes, as against the name of something in the program.
_VALUE = re.compile(
    rf"""(?P<cue>
            \b(?:with\ base\ \d+|to\ float|for\ type\ [\w\ ]{{1,30}}|input\ string|isoformat\ string
              |for\ enum\ \w+|parsing|duplicate\ entry|time\ data|value|got|received|actual|but\ was
              |id|email|user(?:name)?|token)["']?[:=]?\ ?
        )(?<!unexpected\ token\ ){_QUOTED}
      | (?P<key>\)=)\(.*\) | (?P<row>row\ contains\ )\(.*\)
      | (?P<pair>\b(?:\w{{0,20}}_id|id|r?user(?:name)?|rhost|logname|input_value)=)[^\s,;)\]]+
      | (?P<user>\b(?:(?:for|invalid|illegal)\ user|password\ for(?!\ (?:invalid\ )?user))\ +)
            [\w.-]+
      | {_QUOTED}(?=\ is\ not\ (?:a\ )?valid)
      | \ ?\(?(?:did\ you\ mean|perhaps\ you\ meant)\b.* | \(from\ versions:.*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COMPARED = re.compile(rf"{_QUOTED}|\[.*?(?:\]|$)|\{{.*?(?:\}}|$)")
_FOLDER = re.compile(
    r"""\b(in|at|from|under|directory|cwd):? ['"`]?(?:/[\w@+-]+)+/?(?![\w@+./-])"""
)

_URL = re.compile(r"\b([a-z][a-z0-9+]{1,15})://(?:[^/@]*@)?([^/'\")>?]*)([^?#'\")>]*)[^'\")>]*")
_FOLDERS = re.compile(r"(?<![\w.~@+$%/\\-])(?:[A-Za-z]:)?[\w.~@+$%/\\-]*[/\\](?=[\w.~$-])")
_ROUTE = re.compile(r"\W*(?:/(?:api|v\d)/|@[\w-]+/|[a-z]+\.(?:com|org|io|in)/|[\w-]+/[\w-]+\W*$)")
_IDENTIFIER = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        [0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}
      | 0x[0-9a-fA-F]+ | (?=[a-fA-F]*\d)[0-9a-fA-F]{6,} | [a-f]{7,}
      | (?<![.\w-])[\w.+-]{1,64}@[A-Za-z][\w-]*(?:\.[\w-]+)+
      | (?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4} | localhost
      | (?<![.\w-])(?:[\w-]+\.){2,}[a-z]{2,4}(?=:\d)
      | tmp(?!file|dir)[a-z0-9_]{8} | tmp\.[A-Za-z0-9]{10} | cc[A-Za-z0-9]{6}(?=\.[os]\b)
      | (?=[A-Za-z]*\d+[A-Za-z]+\d)(?![a-z]\d\d[a-z]\d)[A-Za-z0-9]{8,}
      | (?<=-)(?=[a-z]*\d+[a-z])[a-z0-9]{5,}
    )(?![A-Za-z0-9])""",
    re.VERBOSE,
)
# Digits stay where they are part of a name, as in `boto3`, `int64` and `sha256`.
_NUMBER = re.compile(
    r"(?<![A-Za-z\d])(?:(?<![\w>])[-+]|v)?\d[A-Za-z\d]*|(?<=[A-Za-z])(?!128|256|512)\d{3,}"
)
_RUN = re.compile(r"<\*>(?:[\s.,:;_/#+%|()-]{0,4}<\*>)+")


def masked(text: str) -> str:
    text = _QUANTITY.sub("", _DATE.sub("0", text))
    text = _VALUE.sub(_without_value, text)
    if "/" in text:
        text = _FOLDER.sub(rf"\1 {ANY}", text)
    words, done = [], 0
    for code in _CODE.finditer(text):
        start, end = code.span(code.lastindex or 0)
        words += [*map(_masked_word, text[done:start].split()), f"#{text[start:end]}"]
        done = end
    words += map(_masked_word, text[done:].split())
    return _RUN.sub(ANY, " ".join(filter(None, words)))


def without_compared_values(assertion: str) -> str:
    return _COMPARED.sub(ANY, assertion)


def _without_value(found: re.Match[str]) -> str:
    if found.lastgroup:
        return found[found.lastgroup] + ANY
    return ANY if found[0][0] in "'\"`" else ""


def _masked_word(word: str) -> str:
    return word if word.isalpha() and len(word) != 7 and word != "localhost" else _mask(word)


@lru_cache(maxsize=4096)
def _mask(word: str) -> str:
    if "://" in word:
        word = _URL.sub(r"\1://\2\3", word)
    elif not _ROUTE.match(word):
        word = _FOLDERS.sub("", word)
    word = _NUMBER.sub(ANY, _IDENTIFIER.sub(ANY, word))
    return _RUN.sub(ANY, word).translate(_QUOTES).rstrip(".,")


_QUOTES = str.maketrans(dict.fromkeys('"`‘’“”', "'"))
