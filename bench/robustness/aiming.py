"""Schemathesis hooks that turn most generated addresses into those of things that exist."""

import os
import re

import schemathesis

ROWS = 3  # A seeded project has at least this many of most things.
NAMES = {"/lessons/": "L001", "/components/": "COMP001", "/knowledge/": "billing"}


@schemathesis.hook
def before_call(context, case, kwargs) -> None:
    parameters = case.path_parameters
    parameters["slug"] = os.environ["FUZZED_PROJECT"]
    for name in parameters.keys() - {"slug"}:
        value = parameters[name]
        # Other numbers are left: they are huge, or Schemathesis saw them in an answer.
        if re.fullmatch(r"0|-[0-9]{1,9}", str(value)):
            parameters[name] = 1 + int(value) % ROWS
        elif isinstance(value, str) and len(value) % 2:
            parameters[name] = next((NAMES[part] for part in NAMES if part in case.path), value)
