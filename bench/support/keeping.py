"""A folder for what one benchmark makes and another can use again."""

import atexit
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

# `python -m bench` sets it for the length of its run.
VARIABLE = "BENCH_KEEP"


@cache
def kept_folder() -> Path:
    if name := os.environ.get(VARIABLE):
        Path(name).mkdir(parents=True, exist_ok=True)
        return Path(name).resolve()
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    return Path(folder.name)
