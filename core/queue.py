from typing import Any

from celery import Task
from django.db import transaction


def wake(task: "Task[Any, Any]", *args: int) -> None:
    """Queue a task once the current transaction has committed.

    A broker that is down must not fail the caller: the work is a row, and a sweep finds it.
    """
    transaction.on_commit(lambda: task.delay(*args), robust=True)
