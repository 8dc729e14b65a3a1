"""The form in which AutoGen compares a step with a stored phrase."""

import re

# AutoGen replaces one word at a time, so its synonyms of several words never apply.
_SYNONYMS = {
    "button": "action btn cta",
    "cancel": "abort back close dismiss",
    "checkbox": "check tick toggle",
    "click": "hit press tap",
    "dropdown": "combo combobox picker",
    "enter": "fill type write",
    "error": "failed failure issue problem",
    "field": "input textbox",
    "form": "questionnaire survey wizard",
    "login": "authenticate",
    "logout": "exit",
    "modal": "dialog lightbox overlay popup",
    "navigate": "browse go open visit",
    "page": "screen section view",
    "see": "find notice observe",
    "submit": "confirm ok save send",
    "success": "completed done finished passed",
    "toast": "alert message notification snackbar",
    "user": "client customer member visitor",
    "visible": "displayed present shown",
}
_CANONICAL = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
_PART = re.compile(r"""["'][^"']+["']|\S+""")


def normalised(step: str) -> str:
    """`Tap the "Save" btn` gives `click the "Save" button`."""
    return " ".join(
        part if part[0] in "\"'" else _CANONICAL.get(part.lower(), part.lower())
        for part in _PART.findall(step)
    )
