"""Values given to secret names in env files, YAML, JSON, code and query strings."""

import re
from collections.abc import Iterator

from core.redaction.values import Span, is_code, is_stand_in, looks_generated

MAX_NAME_CHARS = 60
# A longer value that is no secret is not searched for assignments, which keeps the time linear.
MAX_NESTING_CHARS = 200

_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sig", "session")
_ASSIGNMENT = re.compile(
    r"(?:pass(?:word|wd|phrase|)|pwd|secret|token|key|credentials?|auth|sig(?:nature|)|session_?id)"
    r"(?:_(?:base|value|prod|production|dev|staging|test|live|old|new|\d))?"
    r"""(?:\\?["']\]?|\*\*)?(?:: ?&?[a-z]{3,9}(?= = )| string(?= = ))?"""
    r"(?P<operator>[ \t]{0,20}+(?:=>|:=|=(?!=)|:(?![:/]))(?:\*\* )?[ \t]{0,20}+)"
)
_QUOTED = (
    r"""\\"(?P<escaped>[^"\\\n]++)\\"|[br]?"(?P<double>(?>[^"\\\n]|\\.)++)"(?!\w)"""
    r"""|[br]?'(?P<single>[^'\n]++)'(?!\w)|`(?P<ticked>[^`\s]++)`"""
)
# A separator ends a bare value where another name follows it, as in a query string.
_VALUE = re.compile(
    _QUOTED + r"""|["']?(?P<bare>(?>[^\s"'`\\,;&]|[,;&](?=[^\s"'`\\,;&=:]{1,20}+(?![=:])))++)"""
)
_ENV_VALUE = re.compile(_QUOTED + r"""|["']?(?P<bare>(?>[^\s"'`\\,;]|[,;](?=[^\s"'`]))++)""")
# Matched against the name reversed, so that it is read from its end.
_NAME = re.compile(r"[\w.-]*")
_PASSWORD = re.compile(
    r"pass(?:word|wd|phrase)|(?<!old)pwd|(?:db|pg|sql|smtp|mail|user|admin|redis|root|auth|ftp)_?pass"
)
_KEY = re.compile(
    r"secret|credential|(?:^|[_.-])auth$"
    r"|(?:api|access|private|signing|encryption|master|license|account|app|auth|role|subscription)"
    r"[_.-]?key|(?:api|access|auth|refresh|bot|bearer|session|private)[_.-]?token"
)
_HANDLE = re.compile(r"token|(?:^|[_.-])(?:sig|signature|session_?id)$")
_NOT_SECRET = re.compile(
    r"(?:page|next|continuation|cancel|[be]os|pad|max|public|publishable|cache|sort|primary|foreign"
    r"|partition|idempotency|s3|gpg)[_.-]?(?:token|key)|^session_?id"
)
_TYPE = re.compile(
    r"str(?:ing)?|bytes|text|bool(?:ean)?|u?int\d*|number|any|object|await|new|read|write|inherit"
    r"|[a-z]*(?:[A-Z][a-z]+)+(?<![A-Z]{2})|[a-z]+(?:_[a-z]+\d?)+"
)
_MESSAGE = re.compile(r"^[A-Z][a-z]+ |(?i:password|required|must|invalid)|^ | $")
_LINE_END = re.compile(r"[ \t]*+(?:\r?\n|\\n|#|$)")


def assigned_secrets(text: str, lowered: str) -> Iterator[Span]:
    if not any(cue in lowered for cue in _CUES):
        return
    checked_to = 0
    for assignment in _ASSIGNMENT.finditer(lowered):
        if assignment.start() < checked_to:
            continue
        name = _name(text, assignment)
        kind = _kind(name)
        operator = assignment["operator"]
        shape = _ENV_VALUE if operator == "=" and name.isupper() else _VALUE
        found = shape.match(text, assignment.end()) if kind else None
        if found and (span := _secret(found, kind, name, operator)):
            checked_to = span[1]
            yield span
        elif found and len(found[0]) > MAX_NESTING_CHARS:
            checked_to = found.end()


def _name(text: str, assignment: re.Match[str]) -> str:
    end = assignment.start() + len(_NAME.findall(assignment[0])[0])
    backwards = text[max(end - MAX_NAME_CHARS, 0) : end][::-1]
    return str(_NAME.findall(backwards)[0][::-1])


def _kind(name: str) -> str:
    """A password can be any word, a key is at least long, and a handle must look generated."""
    plain = name.lower()
    if _NOT_SECRET.search(plain) and name != "sessionid":
        return ""
    if (_PASSWORD.search(plain) and name != "PWD") or name.endswith("_PASS"):
        return "password"
    if _KEY.search(plain) or name.endswith("_TOKEN"):
        return "key"
    return "handle" if _HANDLE.search(plain) or name.endswith("_KEY") else ""


def _secret(found: re.Match[str], kind: str, name: str, operator: str) -> Span | None:
    group = found.lastgroup or "bare"
    value = found[group].rstrip(")]}.:") if group == "bare" else found[group]
    if is_stand_in(found[group]) or is_stand_in(value) or value.startswith(("http:", "https:")):
        return None
    if group == "bare":
        is_secret = _is_bare_secret(value, found, kind, name, operator)
    else:
        is_secret = _is_literal_secret(value, kind)
    return (found.start(group), found.start(group) + len(value)) if is_secret else None


def _is_literal_secret(value: str, kind: str) -> bool:
    if " " in value:
        return kind == "password" and not _MESSAGE.search(value)
    if kind == "handle":
        return looks_generated(value)
    return len(value) >= (3 if kind == "password" else 6)


def _is_bare_secret(value: str, found: re.Match[str], kind: str, name: str, operator: str) -> bool:
    """Without quotes, a value may as well be a variable, a type or the next word of a sentence."""
    if not _is_literal_secret(value, kind):
        return False
    text, start = found.string, found.start() - len(operator) - len(name)
    if operator == "=" and (name.isupper() or text[start - 1 : start] in ("?", "&", ";")):
        return not is_code(value) or (looks_generated(value) and value == found["bare"])
    if is_code(value) or _TYPE.fullmatch(value):
        return False
    if looks_generated(value):
        return True
    if value != found["bare"]:
        return False
    if kind == "password" and not value.replace("-", "").replace("_", "").isalpha():
        return True
    # A plain word counts as the whole value of a setting: "password: swordfish" on its own line.
    starts_line = not text[max(start - 40, 0) : start].rpartition("\n")[2].strip(" \t-+")
    is_setting = (
        starts_line and operator.strip() == ":" and bool(_LINE_END.match(text, found.end()))
    )
    return is_setting or (operator == "=" and text[found.end() : found.end() + 1] != ",")
