from celery import shared_task

from core.jobs.lifecycle import requeue_overdue_steps
from core.jobs.runner import execute_step


@shared_task
def run_step(step_id: int) -> None:
    execute_step(step_id)


@shared_task
def sweep_jobs() -> None:
    requeue_overdue_steps()
