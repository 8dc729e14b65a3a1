import logging

from celery import shared_task

from core.projects.models import Project
from core.search.indexing import queue_indexing, sync_index
from core.workspace.folder import WorkspaceError

logger = logging.getLogger(__name__)


@shared_task
def follow_workspaces() -> None:
    for project in Project.objects.all():
        queue_indexing(project)


@shared_task
def index_project(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        try:
            sync_index(project)
        except WorkspaceError as error:
            logger.info("The index of %s stays as it is: %s", project.slug, error)
