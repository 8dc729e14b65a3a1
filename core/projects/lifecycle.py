"""Adding and changing projects."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from core.projects.folders import workspace_folder
from core.projects.models import Project
from core.search.indexing import queue_indexing


@transaction.atomic
def add_project(*, slug: str, folder: str, name: str = "") -> Project:
    project = Project(slug=slug, name=name or slug, folder=_checked(folder))
    project.full_clean(validate_unique=False)
    try:
        project.save()
    except IntegrityError:
        raise ValidationError({"slug": f"There is already a project called {slug}."}) from None
    queue_indexing(project)
    return project


@transaction.atomic
def change_project(
    *, project: Project, name: str, time_zone: str, folder: str | None = None
) -> None:
    # An unchanged folder is not checked: one that is unmounted must not block a rename.
    if folder is not None and folder != project.folder:
        project.folder = _checked(folder)
        project.full_clean()
        project.save(update_fields=["folder"])
        queue_indexing(project)
    project.name, project.time_zone = name, time_zone
    project.save(update_fields=["name", "time_zone"])


def _checked(folder: str) -> str:
    return str(workspace_folder(folder, data_dir=settings.DATA_DIR))
