import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import Task
from celery.canvas import Signature
from django.db import transaction

# Whatever may wait for a language model has its own queue, so that other work can have its own
# worker. A worker that names no queue takes both.
DEFAULT_QUEUE, MODEL_QUEUE = QUEUES = ("default", "model")

_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def wake(task: "Task[Any, Any] | Signature[Any]", *args: int) -> None:
    """Queue a task once the current transaction has committed.

    A broker that is down must not fail the caller: the work is a row, and a sweep finds it.
    A service that its own task imports passes a signature, which names the task.
    """
    transaction.on_commit(lambda: task.delay(*args), robust=True)


@contextmanager
def turn(name: str) -> Iterator[bool]:
    """Gives long work one thread of this worker, however often the scheduler asks for it."""
    ours = _turns[name].acquire(blocking=False)
    try:
        yield ours
    finally:
        if ours:
            _turns[name].release()
