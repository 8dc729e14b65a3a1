"""The verbs with which people describe a change, in the forms they take."""

import re

_REGULAR = """add adjust align allow apply avoid bump cache call cap cast catch change clean
clear close configure consume convert copy correct create declare default define delete disable
downgrade drop enable ensure escape exclude export extend extract filter fix flush force guard
handle ignore implement import include increase initialize inline install introduce limit lock
lower mark merge migrate mock modify move normalize pass patch pin point prefer preserve raise
recreate reduce refactor regenerate reinstall relax remove rename reorder replace resolve restart
restore restructure retry return revert rotate sanitize serialize simplify skip sort stop store
strip suppress swap switch tighten treat trim truncate turn unset update upgrade use validate wrap
await assign attach batch cancel collect compare debounce decode defer dispose encode grant
initialise kill load memoize mount paginate provide purge quote redeploy register reject release
reload renew revoke specify supply throttle uninstall unwrap depend inject record"""
_DOUBLED = {"cap", "drop", "pin", "prefer", "skip", "stop", "strip", "swap", "trim", "wrap"}
_IRREGULAR = {
    "catch": ("caught", "catching"),
    "bind": ("bound", "binding"),
    "give": ("gave", "giving"),
    "keep": ("kept", "keeping"),
    "make": ("made", "making"),
    "put": ("put", "putting"),
    "rebuild": ("rebuilt", "rebuilding"),
    "reset": ("reset", "resetting"),
    "rewrite": ("rewrote", "rewriting"),
    "set": ("set", "setting"),
    "split": ("split", "splitting"),
}


def _inflect(verb: str) -> tuple[str, str]:
    root = verb + verb[-1] if verb in _DOUBLED else verb.removesuffix("e")
    return re.sub(r"(?<=[^aeiou])y$", "i", root) + "ed", root + "ing"


_FORMS = {verb: _inflect(verb) for verb in _REGULAR.split()} | _IRREGULAR
BASE_OF = {form: verb for verb, forms in _FORMS.items() for form in (verb, *forms)}

BASE = "|".join(_FORMS)
PAST = "|".join(past for past, _ in _FORMS.values())
GERUND = "|".join(gerund for _, gerund in _FORMS.values())
