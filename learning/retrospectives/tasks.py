from celery import shared_task
from django.utils import timezone

from core.projects.models import Project
from core.queue import turn
from learning.learnings.chores import MAX_ATTEMPTS
from learning.retrospectives.models import TeamEvent
from learning.retrospectives.triggers import handle_event, hold_if_a_day_has_passed

EVENTS_PER_SWEEP = 50


@shared_task
def handle_team_event(pk: int) -> None:
    # A burst of events gets one thread. The sweep picks up those that found it taken.
    with turn("team events") as ours:
        if ours:
            handle_event(pk)


@shared_task
def sweep_team_events() -> None:
    due = TeamEvent.objects.filter(due_at__lte=timezone.now(), attempts__lt=MAX_ATTEMPTS)
    for pk in due.order_by("due_at").values_list("pk", flat=True)[:EVENTS_PER_SWEEP]:
        handle_team_event(pk)


@shared_task
def sweep_periods() -> None:
    for project_id in Project.objects.values_list("pk", flat=True):
        close_period.delay(project_id)


@shared_task
def close_period(project_id: int) -> None:
    if project := Project.objects.filter(pk=project_id).first():
        hold_if_a_day_has_passed(project)
