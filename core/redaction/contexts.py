"""Secrets known by where they stand: in a URL, a header, a command line or a sentence."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from core.redaction.values import Span, is_code, is_stand_in, looks_generated

_QUOTE = r"""\\?["'`]"""
_BARE = r"""[^\s"'`\\]{1,4096}+"""
# In a pattern the secret is the last group that matched.
_ARGUMENT = rf"""(?:"([^"\n]{{1,200}}+)"|'([^'\n]{{1,200}}+)'|(?:{_QUOTE})?(?!-)({_BARE}))"""
_HEADER_VALUE = rf"(?:{_QUOTE})?\]?(?: ?[:=]| =>|, (?={_QUOTE})) *+\[?(?:[bf]?{_QUOTE})?"
_CREDENTIAL = r"([\w.~+/=:|-]++)(?![(\[])"
_SAME_COMMAND = r"(?:(?!curl |mysql )[^\n|;]|(?<=\\)\n){0,300}?"
_CURL = rf"curl\b{_SAME_COMMAND}\s"
_PASSWORD_IS = (
    r"pass(?:word|phrase)(?: (?:for|of|to|on)(?: [\w@.-]{1,40}){1,4}?)? (?:is|was)(?: now)?:? "
)
_SENTENCE_VALUE = r"""([^\s"'`]{3,200}?)[.,;!)]?(?=\s|$)"""

_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z]+(?:[-_.'’/ ][a-z]+)*[.,:;!?)*]*|[A-Z_]+[.,:;)]?")
_DESCRIPTION = re.compile(
    r"\w+(?:ed|ing|ly|en|id|ble)|not?|wrong|(?:in)?correct|too|set|the|an?|in|ok(?:ay)?|fine|right"
    r"|blank|same|still|now|never|always|also|just|sent|read|weak|long|short|bad|null|stale|old|new"
    r"|there|different|present|absent|unknown|reset|lost|gone|good|kept|built|what|that|this|it"
    r"|plaintext|secure|safe|strong|random|public|sensitive|case-sensitive|mandatory|necessary"
)
_ABOUT_AN_OPTION = re.compile(
    r"(?:flag|options?|arguments?|string|TEXT|is|was|and|or|to|for|in|on)\W?"
)


def _always(value: str) -> bool:
    return True


def _is_no_word(value: str) -> bool:
    return not _PLAIN_WORDS.fullmatch(value)


def _is_no_description(value: str) -> bool:
    return not _DESCRIPTION.fullmatch(value.lower())


def _is_argument(value: str) -> bool:
    return not _ABOUT_AN_OPTION.fullmatch(value)


def _is_basic_credential(value: str) -> bool:
    return len(value) >= 6 and _is_no_word(value) and not is_code(value)


def _is_cookie_list(value: str) -> bool:
    return "=" in value and not is_stand_in(value.partition("=")[2])


class _Rule(NamedTuple):
    cue: str  # Without this in the text, the pattern is not tried.
    pattern: re.Pattern[str]
    is_secret: Callable[[str], bool]


def _rule(cue: str, pattern: str, is_secret: Callable[[str], bool] = _always) -> _Rule:
    return _Rule(cue, re.compile(pattern), is_secret)


_RULES = (
    _rule(
        "@",
        # The password may hold an unescaped "@" or "/", so the host is what follows the last "@".
        r"""://[^\s/:@"'<>\[]{0,200}+:(?!\d{1,5}[/?,])([^\s"'<>`]{1,200}?)"""
        r"""@(?!(?:\w{1,30}/)?[^\s/"',]{0,99}@)""",
    ),
    _rule("@", r"://([\w-]{20,200}+)@", looks_generated),
    _rule("@tcp(", r""":([^\s:"'`]{1,100})@tcp\("""),
    _rule("hooks.slack", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{16,})"),
    _rule("/api/webhooks/", r"/api/webhooks/\d{10,}/([\w-]{30,})"),
    _rule("/bot", r"/bot(\d{6,12}:[\w-]{30,})"),
    _rule(
        "authorization",
        rf"authorization{_HEADER_VALUE}(?:[a-z-]{{3,12}} +)?{_CREDENTIAL}",
        _is_basic_credential,
    ),
    _rule("bearer ", rf"bearer +{_CREDENTIAL}", lambda v: len(v) > 11 and looks_generated(v)),
    _rule(
        "cookie",
        rf"""cookie{_HEADER_VALUE}([\w.-]{{1,99}}+=(?>[^\s"'`\\]|(?<=;) |(?<==)"[^\s"]*+")++)""",
        _is_cookie_list,
    ),
    _rule(
        "curl",
        rf"""{_CURL}(?:-[a-z]{{0,4}}u ?|--user[ =])["']?[^\s:]{{0,99}}+:({_BARE})""",
    ),
    _rule("curl", rf"""{_CURL}(?:-b|--cookie) ["']?[\w.-]{{1,99}}=({_BARE})"""),
    _rule("--", rf"--(?:[a-z]{{1,12}}-)?pass(?:word|wd|phrase)?[ =]{_ARGUMENT}", _is_argument),
    _rule(
        "--",
        rf"--(?:[a-z]{{1,12}}-)?(?:token|secret|api-?key|secret-key|access-key) {_ARGUMENT}",
        _is_no_word,
    ),
    _rule("mysql", rf"mysql(?:dump|admin)? {_SAME_COMMAND}(?<= )-p(?!\d{{4}}\b){_ARGUMENT}"),
    _rule(" -p ", rf"(?:sshpass|docker login){_SAME_COMMAND} -p {_ARGUMENT}"),
    _rule("redis-cli", rf"redis-cli{_SAME_COMMAND} -a {_ARGUMENT}"),
    _rule("identified by", r"identified by '([^'\n]{1,200}+)'"),
    _rule("password '", r"(?:with|encrypted|login|superuser) password '([^'\n]{1,200}+)'"),
    _rule("password>", r"password>([^<>\s]{1,200}+)</"),
    _rule("pass", rf"""{_PASSWORD_IS}["'`“]([^"'`”\n]{{1,200}}+)["'`”]"""),
    _rule("pass", rf"(?:{_PASSWORD_IS}|password to ){_SENTENCE_VALUE}", _is_no_word),
    _rule("pass", rf"{_PASSWORD_IS}([a-z-]{{5,99}}+)(?=[.,]?(?:\n|$)|[.,] )", _is_no_description),
    _rule(
        " is",
        r"""(?:token|secret|api key|access key) is:? ["'`]?([\w+/=-]{12,}+)""",
        looks_generated,
    ),
)


def secrets_in_context(text: str, lowered: str) -> Iterator[Span]:
    for rule in _RULES:
        if rule.cue in lowered:
            for found in rule.pattern.finditer(lowered):
                start, end = found.span(found.lastindex or 0)
                if not is_stand_in(text[start:end]) and rule.is_secret(text[start:end]):
                    yield start, end
