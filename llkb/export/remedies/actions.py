"""What a test should do when a step names a lesson."""

import re
from typing import NamedTuple

from llkb.export.remedies.code import action_in_code, is_code
from llkb.export.remedies.locators import locator_in
from llkb.export.remedies.text import QUOTED
from llkb.export.remedies.waits import stated_wait
from llkb.store.shapes import Json

_VERBS = {
    "double-click": "dblclick",
    "double click": "dblclick",
    "right-click": "rightClick",
    "right click": "rightClick",
    "hover": "hover",
    "uncheck": "uncheck",
    "untick": "uncheck",
    "tick": "check",
    **dict.fromkeys(["click", "tap", "press", "pick", "choose"], "click"),
}
_VERB = re.compile(rf"\b({'|'.join(_VERBS)})\b")
# Where the remedy only names an element, the trigger may say what is done to it.
_TRIGGER_VERB = re.compile(rf"(?:user )?({'|'.join(_VERBS)}|close|dismiss|open|submit)(?:e?s)?\b")
_QUOTED = re.compile(QUOTED)
_SEQUENCE = re.compile(
    r"\b(?:then|before|after|first|twice|if|unless|until|while|hold\w*|with the \w+ focused)\b"
    r"|(?:\band|[,;.]) (?:click|press|pick|choose|select|type|enter|fill|confirm|wait|accept)\b"
)
_URL = re.compile(r"""(?<![^\s'"`(])(?:https?://|#?/(?=[\w#]))[^\s'"`<>]{1,2000}""")
_KEY = re.compile(
    r"\b[Pp]ress (?:the )?['\"`]?((?:(?:Control|Ctrl|Shift|Alt|Meta)\+){0,3}"
    r"(?:Enter|Escape|Esc|Tab|Space|Backspace|Arrow(?:Up|Down|Left|Right)|F\d\d?|[A-Z]))(?![\w+])"
)
_CONTINUED = re.compile(r"\)\s*+[.;\n]\s*+\w|\bawait\b")
_WAITS = re.compile(r"(?:user )?(?:wait|pause)")
_PAUSE = re.compile(r"(?:wait|pause|sleep|delay)(?! up to| at most| until)")


class Action(NamedTuple):
    primitive: Json
    gap: str = ""  # What keeps the primitive from being the whole remedy.


def action_of(category: str, phrase: str, remedy: str) -> Action | None:
    """`phrase` is the trigger in lower case."""
    # A wait in place of "edit the cell" would pass without editing anything.
    if category == "timing" and not _WAITS.match(phrase):
        return None
    if is_code(remedy):
        return _in_code(category, phrase, remedy)
    if category == "timing":
        return _pause(remedy)
    prose = _prose(remedy)
    if category == "assertion":
        return _alone(_expectation(remedy, prose), prose)
    return _alone(_on_element(phrase, remedy, prose) or _on_page(category, remedy), prose)


def _prose(remedy: str) -> str:
    return _QUOTED.sub("", remedy).lower()


def _alone(action: Action | None, prose: str) -> Action | None:
    if action and _SEQUENCE.search(prose):
        return Action(action.primitive, "it takes several steps or a condition, not one action")
    return action


def _in_code(category: str, phrase: str, remedy: str) -> Action | None:
    if primitive := action_in_code(remedy):
        is_bare = remedy.startswith(("await page", "await expect", "page.")) and remedy.endswith(
            (")", ");")
        )
        return Action(primitive) if is_bare else _alone(Action(primitive), _prose(remedy))
    action = None if category in ("assertion", "timing") else _on_element(phrase, remedy, "")
    return _alone(action, _prose(remedy)) if action and not _CONTINUED.search(remedy) else None


def _pause(remedy: str) -> Action | None:
    ms = stated_wait(remedy) if _PAUSE.match(remedy.lower()) else None
    return Action({"type": "waitForTimeout", "ms": ms}) if ms else None


def _on_element(phrase: str, remedy: str, prose: str) -> Action | None:
    verb = _VERB.search(prose) or _TRIGGER_VERB.match(phrase)
    if verb and (locator := locator_in(remedy)):
        is_vague = locator["strategy"] == "role" and "options" not in locator
        gap = "it gives a role, but not which element of that role" if is_vague else ""
        return Action({"type": _VERBS.get(verb[1], "click"), "locator": locator}, gap)
    return None


def _on_page(category: str, remedy: str) -> Action | None:
    if category == "navigation" and len(urls := _URL.findall(remedy)) == 1:
        return Action({"type": "goto", "url": urls[0].rstrip(".,;)")})
    if found := _KEY.search(remedy):
        key = re.sub(r"Esc$", "Escape", found[1].replace("Ctrl", "Control"))
        return Action({"type": "press", "key": key})
    return None


def _expectation(remedy: str, prose: str) -> Action | None:
    state = re.search(r"\b(?:is|be) (visible|hidden|enabled|disabled|checked)\b", prose)
    if state and (locator := locator_in(remedy)):
        return Action({"type": f"expect{state[1].title()}", "locator": locator})
    return None
