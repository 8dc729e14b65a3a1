"""An event's message, which may be a template with parameters."""

import re
from dataclasses import dataclass

from learning.sentry.envelopes import Json
from learning.sentry.values import as_list, as_text

MAX_PARAMETERS = 50
MAX_PARAMETER_LENGTH = 10_000

_PLACEHOLDER = re.compile(r"%(?:\((\w{1,50})\))?[-+.\d]{0,8}[sdifrjoO]|\{(\w{0,50})\}")
# These parameters say which error it is, rather than whom it befell.
_TELLING_PLACEHOLDER = re.compile(
    r"(?:\b|_)(?:status|code|errno|http|returned|with|got|error|exception|reason|module|named|constraint)"
    r"\W{0,3}[%{]|(?:failed|failure): ?[%{]",
    re.IGNORECASE,
)
# A plain word is taken for a name only here. Elsewhere it may be a module, a key or a table.
_PERSON_PLACEHOLDER = re.compile(r"\b(?:user|customer|account|tenant)\W{0,3}[%{]", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[\d@]")


@dataclass(frozen=True)
class LogEntry:
    text: str
    template: str = ""  # Set only if all entries made from it are one error.


def log_entry_of(event: Json) -> LogEntry:
    sent = event.get("logentry") or event.get("message")
    if not isinstance(sent, dict):
        return LogEntry(as_text(sent))
    template, parameters = as_text(sent.get("message")), _parameters(sent.get("params"))
    text = as_text(sent.get("formatted")) or _filled(template, parameters)
    return LogEntry(text, template if _names_the_error(template, parameters) else "")


def _parameters(sent: object) -> dict[str, str]:
    named = sent.items() if isinstance(sent, dict) else enumerate(as_list(sent)[:MAX_PARAMETERS])
    return {str(name): as_text(value)[:MAX_PARAMETER_LENGTH] for name, value in named}


def _filled(template: str, parameters: dict[str, str]) -> str:
    # Not `%` or `format`: they raise at a mismatch, and obey a width such as %999999999s.
    in_order = iter(parameters.values())

    def fill(placeholder: re.Match[str]) -> str:
        name = placeholder[1] or placeholder[2] or ""
        return parameters[name] if name in parameters else next(in_order, placeholder[0])

    return _PLACEHOLDER.sub(fill, template, count=MAX_PARAMETERS)


def _names_the_error(template: str, parameters: dict[str, str]) -> bool:
    """True of `order %s failed`; not of `%s`, `status %d`, `cannot load redis` or a sentence."""
    words = sum(not _IDENTIFIER.search(value) for value in parameters.values())
    return (
        bool(parameters)
        and not any(" " in value for value in parameters.values())
        and words <= len(_PERSON_PLACEHOLDER.findall(template))
        and not _TELLING_PLACEHOLDER.search(template)
        and any(map(str.isalpha, _PLACEHOLDER.sub("", template)))
    )
