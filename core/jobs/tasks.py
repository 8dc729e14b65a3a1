from celery import shared_task
from django.conf import settings

from core.jobs.lifecycle import next_model_step, requeue_overdue_steps
from core.jobs.runner import execute_step
from core.queue import turn


@shared_task
def run_step(step_id: int) -> None:
    execute_step(step_id)


@shared_task
def run_model_step() -> None:
    """Runs the oldest step that waits for the model, if this worker has a thread for it.

    If not, the message is dropped: the line is kept in the database, where it cannot multiply,
    and the worker's other threads stay free.
    """
    with turn("model steps", threads=settings.MODEL_THREADS) as ours:
        if not ours or not (step_id := next_model_step()):
            return
        execute_step(step_id)
    _call_next_in_line()


@shared_task
def sweep_jobs() -> None:
    requeue_overdue_steps()
    _call_next_in_line()


def _call_next_in_line() -> None:
    if next_model_step():
        run_model_step.delay()
