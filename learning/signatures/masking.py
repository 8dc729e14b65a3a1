"""Replaces what varies between occurrences of one error, and keeps what names it."""

import re
from http import HTTPStatus
from itertools import pairwise

from learning.signatures.words import ANY, collapsed, masked_word

_QUOTED = r"""(?:b?'[^']{0,200}'|"[^"]{0,200}")"""
_REASONS = "|".join(rf"{code.value}\W{{1,3}}{re.escape(code.phrase)}" for code in HTTPStatus)
_STATUSES = "|".join(str(code.value) for code in HTTPStatus)
# Numbers that say which error this is. Each alternative captures one.
_CODE = re.compile(
    rf"""(?<![a-z])(?:
        (?:(?:http|exit)?status|(?:status|error|err|exit|return)?(?<!zip_)code|errno|err|exit(?:ed)?
            |[a-z]{{0,30}}error(?!:\ \d{{1,2}}\ [a-z])|signal|sqlstate|rc)
            (?:\ with|\ of|\ was|\ is)?[\s"':=(\[#]{{1,4}}
            (-?\d{{1,5}}|0x[0-9a-f]{{1,8}}|\d\d[0-9a-z]{{3}})(?![\w/-]|[.:]\d|\ ---)
      | (?:\bhttp(?:/[\d.]{{1,3}})?|\breturned|\bresponded|\bresponse|\bgot|\breceived|\bexpected
            |\banswered|\breplied|\breturns|\bgave|\bupstream|failed
            |->|\b(?:get|post|put|patch|delete)\ \S{{1,200}})
            (?:\ with|\ an?)?[\s"':=(\[<]{{1,4}}({_STATUSES})(?![\w/-]|[.:]\d)
      | (?<![\w.:/-])(?=[1-5]\d\d\W)
            (?={_REASONS}|\d{{3}}\ (?:(?:client\ |server\ )?error|response|status|from)\b)(\d{{3}})
      | ^curl:\ \((\d+) | \bassert\ ({_STATUSES})(?=\ ==\ (?:{_STATUSES})$)
      | (?:^|(?<=[\[(])|(?<=:\ )|(?:error|warning|code)\ )(?-i:([A-Z]{{1,4}}\d{{3,5}}))(?![\w.-])
      | (?-i:\b((?:ORA|PLS|ERR|CVE)[-_]\d[\d-]{{2,12}}))
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DATE = re.compile(
    r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\d\d? )?)?"
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?=[ /-]{1,2}\d)"
)
_QUANTITY = re.compile(
    r"<?(?<![\w.])\d+(?:\.\d+)? ?"
    r"(?:[KMGT]i?B|[kmgt]b|bytes?|[mnµu]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|rows?)\b"
)
# Data that a message quotes, as against the name of something in the program.
_VALUE = re.compile(
    rf"""(?P<key>\)=)\(.*\) | (?<![a-z])(?=[a-z'"(])(?:
        (?P<cue>
            \b(?:with\ base\ \d+|to\ float|for\ type\ [\w\ ]{{1,30}}|input\ string|isoformat\ string
              |for\ enum\ \w+|parsing|duplicate\ entry|time\ data|value|got|received|actual|but\ was
              |id|email|user(?:name)?|token)(?:["']?[:=]\ ?|\ )
        )(?<!unexpected\ token\ ){_QUOTED}
      | (?P<row>row\ contains\ )\(.*\)
      | (?P<pair>\b(?:\w{{0,20}}_id|id|r?user(?:name)?|rhost|logname|input_value)=)[^\s,;)\]]+
      | (?P<user>\b(?:(?:for|invalid|illegal)\ user|password\ for(?!\ (?:invalid\ )?user))\ +)
            [\w.-]+
      | {_QUOTED}(?=\ is\ not\ (?:a\ )?valid)
      | \(?(?:did\ you\ mean|perhaps\ you\ meant)\b.* | \(from\ versions:.*
      | \(@INC\ (?:contains|entries).*
      | (?P<json>unexpected\ token\ )'[^<]',.*(?=\ is\ not\ valid)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_COMPARED = re.compile(rf"{_QUOTED}|\[.*?(?:\]|$)|\{{.*?(?:\}}|$)")
# Where something happened, as against the file that it happened to.
_FOLDER = re.compile(
    r"""\b(in|at|from|under|cwd):? ['"`]?(?!/api/)(?:/[\w@+-]+){2,}/?(?![\w@+./-])['"`]?"""
)
_BEFORE_ROUTE = re.compile(r"\W?(?:GET|POST|PUT|PATCH|DELETE|HEAD|url|route|endpoint):?")


def masked(text: str) -> str:
    text = _QUANTITY.sub(ANY, _DATE.sub("0", text))
    text = _VALUE.sub(_without_value, text)
    if "/" in text:
        text = _FOLDER.sub(rf"\1 {ANY}", text)
    words, done = [], 0
    for code in _CODE.finditer(text):
        start, end = code.span(code.lastindex or 0)
        words += [*_masked_words(text[done:start]), f"#{text[start:end]}"]
        done = end
    words += _masked_words(text[done:])
    return collapsed(" ".join(filter(None, words)))


def without_compared_values(assertion: str) -> str:
    return _COMPARED.sub(ANY, assertion)


def _without_value(found: re.Match[str]) -> str:
    if found.lastgroup:
        return found[found.lastgroup] + ANY
    return ANY if found[0][0] in "'\"`" else ""


def _masked_words(text: str) -> list[str]:
    return [
        masked_word(word, "/" in word and bool(_BEFORE_ROUTE.fullmatch(previous)))
        for previous, word in pairwise(["", *text.split()])
    ]
