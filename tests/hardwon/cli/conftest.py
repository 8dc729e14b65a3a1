import os
import pty
import select
import subprocess
from contextlib import suppress

import pytest

from tests.fixtures.server import HARDWON


@pytest.fixture
def terminal(home, checkout):
    """Runs `hardwon` at a terminal, answers each (question, answer), and returns the screen."""

    def run(*arguments, answers):
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        # In a session of its own, or a hidden prompt would go to the terminal that runs the tests.
        command = subprocess.Popen([*HARDWON, *arguments], start_new_session=True, **streams)
        os.close(theirs)
        try:
            screen = ""
            for question, answer in answers:
                screen += read(ours, until=question)
                os.write(ours, f"{answer}\n".encode())
            screen += read(ours)
            assert command.wait(60) == 0, screen
            return screen
        finally:
            command.kill()
            os.close(ours)

    return run


def read(terminal, until=None):
    seen = b""
    with suppress(OSError):  # How Linux says that the other end has closed.
        while not (until and until.encode() in seen and seen.endswith(b": ")):
            assert select.select([terminal], [], [], 60)[0], f"Still waiting after: {seen}"
            if not (more := os.read(terminal, 65536)):
                break
            seen += more
    return seen.decode()


@pytest.fixture
def draft():
    return {
        "title": "Price import fails on CSV files saved by Excel",
        "problem": "The import stops with `KeyError: 'sku'`.",
        "root_cause": "A byte order mark joins the first header.",
        "fix": "Open the file as `utf-8-sig` in `shop/prices.py:12`.",
        "prevention": ["Open uploaded CSV files as utf-8-sig."],
        "category": "logic-errors",
        "slug": "csv-byte-order-mark",
        "routing": "DOC_ONLY",
    }
