import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import Task
from celery.canvas import Signature
from django.db import transaction

# Whatever may wait for a language model has its own queue, so that other work can have its own
# worker. A worker that names no queue takes both.
DEFAULT_QUEUE, MODEL_QUEUE = QUEUES = ("default", "model")

_taken: Counter[str] = Counter()
_counting = threading.Lock()


def wake(task: "Task[Any, Any] | Signature[Any]", *args: int) -> None:
    """Queue a task once the current transaction has committed.

    A broker that is down must not fail the caller: the work is a row, and a sweep finds it.
    A service that its own task imports passes a signature, which names the task.
    """
    transaction.on_commit(lambda: task.delay(*args), robust=True)


@contextmanager
def turn(name: str, *, threads: int = 1) -> Iterator[bool]:
    """Gives long work only so many threads of this worker, however often it is asked for."""
    with _counting:
        if ours := _taken[name] < threads:
            _taken[name] += 1
    try:
        yield ours
    finally:
        if ours:
            with _counting:
                _taken[name] -= 1
