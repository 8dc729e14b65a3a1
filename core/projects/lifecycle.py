"""Adding and changing projects."""

from copy import copy

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from core.projects.folders import workspace_folder
from core.projects.models import Project
from core.search.indexing import queue_indexing
from core.workspace.folder import WorkspaceError
from core.workspace.git.connecting import check_remote
from core.workspace.git.remote import Remote

WORKSPACE_FIELDS = ["folder", "git_url", "git_credentials", "git_branch"]


def add_project(
    *,
    slug: str,
    name: str = "",
    folder: str = "",
    git_url: str = "",
    git_branch: str = "",
    branch_per_proposal: bool = False,
) -> Project:
    project = Project(slug=slug, name=name or slug, branch_per_proposal=branch_per_proposal)
    _connect(project, folder, git_url, git_branch)
    try:
        with transaction.atomic():
            project.save()
    except IntegrityError:
        raise ValidationError({"slug": f"There is already a project called {slug}."}) from None
    queue_indexing(project)
    return project


def change_project(
    *,
    project: Project,
    name: str,
    time_zone: str,
    folder: str | None = None,
    git_url: str = "",
    git_branch: str = "",
    branch_per_proposal: bool | None = None,
) -> None:
    """With `folder` None, the workspace stays where it is."""
    # An unchanged workspace is not checked: one that is out of reach must not block a rename.
    current = (project.folder, project.git_url, project.git_branch)
    if folder is not None and (folder, git_url, git_branch) != current:
        moved = copy(project)  # A refusal leaves the caller's project as it was.
        _connect(moved, folder, git_url, git_branch)
        moved.save(update_fields=WORKSPACE_FIELDS)
        project.refresh_from_db(fields=WORKSPACE_FIELDS)
        queue_indexing(project)
    if branch_per_proposal is not None:
        project.branch_per_proposal = branch_per_proposal
    project.name, project.time_zone = name, time_zone
    project.save(update_fields=["name", "time_zone", "branch_per_proposal"])


def _connect(project: Project, folder: str, git_url: str, git_branch: str) -> None:
    if folder and git_url:
        raise ValidationError({"folder": "Give a folder or a git remote, not both."})
    if git_url:
        remote, branch = _checked_remote(project, git_url, git_branch)
    else:
        remote, branch = Remote(""), ""
        folder = str(workspace_folder(folder, data_dir=settings.DATA_DIR))
    project.folder, project.git_branch = folder, branch
    project.git_url, project.git_credentials = remote.url, remote.credentials
    project.full_clean(validate_unique=False)


def _checked_remote(project: Project, url: str, branch: str) -> tuple[Remote, str]:
    try:
        # Pages show the address without its credentials, so it comes back without them.
        remote = project.clone.remote if url == project.git_url else Remote.parse(url)
        return remote, check_remote(remote, branch)
    except WorkspaceError as error:
        raise ValidationError({"git_url": str(error)}) from None
