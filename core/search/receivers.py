import logging
from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from core.projects.models import Project
from core.review.signals import files_written
from core.search.indexing import queue_indexing, sync_index
from core.workspace.folder import WorkspaceError

logger = logging.getLogger(__name__)


@receiver(files_written)
def index_written_files(*, project: Project, paths: Collection[str], **kwargs: Any) -> None:
    try:
        sync_index(project, only=paths)
    except WorkspaceError as error:
        # The files are published all the same, and the next sweep indexes them.
        logger.warning("Could not index what was written to %s: %s", project.slug, error)
    queue_indexing(project)
