"""Takes out the planning ids that `cleaned` leaves, because they are part of a sentence."""

import re

_KINDS = {
    r"(?:\d+ )?D-\d\d?[a-z]?": "an earlier decision",
    r"T-\d\d|(?:Pitfall|Landmine) \d+": "a known risk",
    r"[A-Z]{3,10}-0\d|SC ?#?\d": "a requirement",
}
_FORM = r"(?<![\w`/-])(?:{})(?:(?:-|/|\.\.)\d+)*(?![\w`-])"
_ANY = _FORM.format("|".join(_KINDS))
_NOT_A_NOUN = r"(?:and|or|are|for|in|on|to|so|at|by|from|must|[a-z]+(?:s|ed))\b"
_NEEDLESS = re.compile(
    rf"(?:[;.]| —) {_ANY}[^;.]{{0,36}}(?=[;.] |$)"  # A short remark on it.
    rf"|(?<=\(){_ANY}[,:] "
    rf"|{_ANY} (?!{_NOT_A_NOUN})(?=[a-z])"  # It only qualifies a noun.
)


def without_ids(text: str) -> str:
    """One that its sentence cannot do without gives way to the kind of thing that it named."""
    text = _NEEDLESS.sub("", text)
    for pattern, name in _KINDS.items():
        text = re.sub(rf"(?<=\. ){_FORM.format(pattern)}", name.capitalize(), text)
        text = re.sub(_FORM.format(pattern), name, text)
    return text
