"""A Playwright statement, as one of AutoGen's primitives."""

import re

from llkb.export.remedies.locators import CALL, locator_of
from llkb.export.remedies.text import STRING, unquoted
from llkb.store.shapes import Json

# Each method's primitive, and the field that its one string argument fills.
_ON_PAGE = {
    "goto": ("goto", "url"),
    "reload": ("reload", None),
    "goBack": ("goBack", None),
    "goForward": ("goForward", None),
    "keyboard.press": ("press", "key"),
}
_ON_ELEMENT = {
    **{name: (name, None) for name in ("click", "dblclick", "check", "uncheck", "hover")},
    "focus": ("focus", None),
    "clear": ("clear", None),
    "fill": ("fill", "value"),
    "press": ("press", "key"),
    "selectOption": ("select", "option"),
    "waitFor": ("waitForVisible", None),
    "toBeVisible": ("expectVisible", None),
    "not.toBeVisible": ("expectNotVisible", None),
    "toBeHidden": ("expectHidden", None),
    "toBeEnabled": ("expectEnabled", None),
    "toBeDisabled": ("expectDisabled", None),
    "toBeChecked": ("expectChecked", None),
    "toHaveText": ("expectText", "text"),
    "toContainText": ("expectContainsText", "text"),
    "toHaveValue": ("expectValue", "value"),
}
_STATEMENT = re.compile(
    rf"(?:expect\()?page\s*+\.(?:{CALL}\)?\s*+\.)?(?P<method>[\w.]{{1,30}})"
    rf"\(\s*+(?:(?P<text>{STRING})|(?P<ms>\d{{1,9}})"
    r"|\{ ?state: ?.(?P<state>\w{1,9}). ?\})?\s*+\)"
)
_CALLS = re.compile(r"\((?<=\w\()")


def is_code(remedy: str) -> bool:
    return "(" in remedy and bool(_CALLS.search(remedy))


def action_in_code(remedy: str) -> Json | None:
    """None unless the code is one statement, which the primitive says in full."""
    found = _STATEMENT.search(remedy)
    if not found or is_code(remedy[: found.start()]) or is_code(remedy[found.end() :]):
        return None
    method, text = found["method"], found["text"] and unquoted(found["text"])
    if not found["target"]:
        if method == "waitForTimeout" and found["ms"]:
            return {"type": method, "ms": int(found["ms"])}
        if method == "waitForLoadState" and text == "networkidle":
            return {"type": "waitForNetworkIdle"}
        return _primitive(_ON_PAGE.get(method), text)
    action, locator = _primitive(_ON_ELEMENT.get(method), text), locator_of(found)
    if not action or not locator or found["state"] not in (None, "visible", "hidden"):
        return None
    if found["state"] == "hidden":
        action["type"] = "waitForHidden"
    return {**action, "locator": locator}


def _primitive(meaning: tuple[str, str | None] | None, text: str | None) -> Json | None:
    if meaning is None or (meaning[1] is None) != (text is None):
        return None
    kind, field = meaning
    if field is None:
        return {"type": kind}
    return {"type": kind, field: {"type": "literal", "value": text} if kind == "fill" else text}
