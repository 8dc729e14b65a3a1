"""One process of `hardwon serve`: python -m hardwon.server.child PARENT_PID ROLE [ARGUMENTS]"""

import gc
import os
import sys
import threading
import time
import warnings
from functools import partial
from typing import Any

from hardwon.server.loading import loading

WEB_THREADS = 8
# A thread gives up the interpreter at each database call. At Python's default of 5 ms, the one
# that holds a transaction would wait that long for every row while others compute.
SWITCH_SECONDS = 0.0005
# At Python's default of 700, a tenth of the time of a large request goes to looking for cycles.
OBJECTS_PER_COLLECTION = 20_000


def exit_with_parent(parent: int) -> None:
    """A parent that is killed outright cannot stop its children, so each one watches it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def tune_interpreter() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    gc.freeze()  # What Django has loaded stays, so the collector need not look at it again.


def web(address: str, port: str) -> None:
    from django.conf import settings
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    server = Granian(
        "hardwon.wsgi:application",
        address=address,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=settings.WEB_PROCESSES,
        blocking_threads=WEB_THREADS,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
    )
    server.serve(target_loader=partial(_load_application, os.getpid()), wrap_loader=False)


def _load_application(parent: int) -> Any:
    # Granian serves from a process of its own, and calls this there.
    exit_with_parent(parent)
    with loading():
        from hardwon.server.tuned import application

    return application


def worker(*options: str) -> None:
    _celery("worker", "--without-mingle", "--without-gossip", "--without-heartbeat", *options)


def scheduler() -> None:
    _celery("beat")


def _celery(*arguments: str) -> None:
    with loading():
        import django

        from hardwon.celery import app
        from hardwon.server.sqlite_queue import prepare_queue

        django.setup()
        prepare_queue()

    # Celery's warning about root is for workers that unpickle their messages. These take JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # It prints only notes on its own shutdown there. Logs go to stderr.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # The launcher has run Django's checks; they load every page, which Celery has no use for.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.start(["--quiet", *arguments])


if __name__ == "__main__":
    parent_pid, role, *role_arguments = sys.argv[1:]
    exit_with_parent(int(parent_pid))
    roles: dict[str, Any] = {"web": web, "worker": worker, "scheduler": scheduler}
    roles[role](*role_arguments)
