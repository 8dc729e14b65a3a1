"""How long a lesson says to wait."""

import re

_WORDS = {"half a": 0.5, "a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_NUMBER = r"\d{1,9}(?:[,_]\d{3}(?!\d)){0,2}(?:[.,]\d{1,3})?"
_UNIT = r"ms|msecs?|millis(?:econds?)?|s|secs?|seconds?|mins?|minutes?"
# In "a second button", a second is no time.
_CLAUSE_END = r"(?=\s{0,9}(?:$|[;)}\n]|[.,](?!\d)|(?:before|after|for|then|until|to|on|so)\b))"
_SPELLED = rf"(?:{'|'.join(_WORDS)})(?= (?:seconds|minutes|(?:second|minute){_CLAUSE_END}))"
_TIMED = rf"(?P<amount>{_NUMBER}|{_SPELLED})[ \xa0-]?(?P<unit>{_UNIT})\b"
_ASKED = r"(?:wait|timeout|delay|sleep|pause|allow)"
_READINGS = [
    re.compile(rf"{_ASKED}[^\d.;\n]{{0,30}}?\b{_TIMED}"),
    # Playwright counts in milliseconds, but "wait for 3 rows" is no time.
    re.compile(
        rf"{_ASKED}(?: for| of| to)?[\s(:=]{{1,9}}(?P<amount>{_NUMBER})(?P<unit>)"
        rf"(?: ?\* ?(?P<times>{_NUMBER}))?{_CLAUSE_END}"
    ),
    re.compile(rf"(?<![\w.,]){_TIMED}"),
]
_SMALLER_PART = re.compile(rf",? (?:and )?{_TIMED}")
_USUAL_MS = {
    re.compile(r"animation"): 300,
    re.compile(r"\b(?:re)?load"): 1000,
    re.compile(r"network"): 2000,
}
_THOUSANDS = re.compile(r"[,_](?=\d{3})")


def stated_wait(remedy: str) -> int | None:
    """In milliseconds."""
    text = remedy.lower()
    for reading in _READINGS:
        if found := reading.search(text):
            times = _number(found.groupdict().get("times") or "1")
            return round(_duration(found) * times)
    return None


def _duration(part: re.Match[str]) -> float:
    """Adds the smaller units that follow, as in "1 minute 30 seconds"."""
    unit = _milliseconds(part["unit"])
    rest = _SMALLER_PART.match(part.string, part.end())
    more = _duration(rest) if rest and _milliseconds(rest["unit"]) < unit else 0
    return _number(part["amount"]) * unit + more


def usual_wait(remedy: str) -> int | None:
    """ARTK's guess, for a lesson that gives no figure."""
    text = remedy.lower()
    return next((ms for cause, ms in _USUAL_MS.items() if cause.search(text)), None)


def _number(amount: str) -> float:
    if amount.isdecimal():
        return int(amount)
    return _WORDS.get(amount) or float(_THOUSANDS.sub("", amount).replace(",", "."))


def _milliseconds(unit: str) -> int:
    return 60_000 if unit.startswith("min") else 1000 if unit.startswith("s") else 1
