import atexit
import gc
import os
import sys
import threading
import time

import click

# From the start of the process. Of the second that a hook may take, the rest is for the spool.
NETWORK_SECONDS = 0.7
TOTAL_SECONDS = 0.9
LONGEST_START_SECONDS = 0.3


# Wrong usage must not exit 2, as elsewhere: to Claude Code that means "erase the prompt".
@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("event", default="")
def hook(event: str) -> None:
    """Serve a coding agent's hook, with its JSON on stdin.

    EVENT is UserPromptSubmit, PostToolUseFailure or SessionEnd. Always exits 0 within a second.
    """
    spent = min(time.process_time(), LONGEST_START_SECONDS)
    deadline = time.monotonic() + NETWORK_SECONDS - spent
    worker = threading.Thread(target=_serve, args=(event, deadline), daemon=True)
    worker.start()
    worker.join(TOTAL_SECONDS - spent)
    atexit.register(_exit_quickly, worker)


def _exit_quickly(worker: threading.Thread) -> None:
    # An orderly exit would abort on a thread that is still reading stdin.
    if worker.is_alive():
        os._exit(0)
    gc.freeze()  # The agent would wait for Python's last collection, which frees nothing of use.


def _serve(event: str, deadline: float) -> None:
    try:
        from hardwon.cli.hooks.events import serve

        serve(event, sys.stdin.buffer, deadline=deadline)
    except Exception as error:  # Whatever went wrong, the agent must carry on.
        click.echo(f"hardwon hook: {error}", err=True)
