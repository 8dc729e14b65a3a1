from celery import shared_task

from core.projects.models import Project
from core.review.models import Proposal
from core.review.publisher import publish_decided


@shared_task
def publish(project_id: int) -> None:
    if project := Project.objects.filter(pk=project_id).first():
        publish_decided(project)


@shared_task
def sweep_publications() -> None:
    in_flight = Proposal.objects.filter(status__in=Proposal.IN_FLIGHT)
    for project_id in in_flight.values_list("project", flat=True).distinct():
        publish.delay(project_id)
