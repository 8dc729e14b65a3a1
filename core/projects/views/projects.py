from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.accounts.pages import administrator_page
from core.projects.access import projects_of
from core.projects.forms import NewProjectForm, ProjectForm
from core.projects.lifecycle import add_project, change_project
from core.projects.models import Access, Project
from core.projects.pages import ProjectRequest, SignedInRequest, project_page
from core.workspace.folder import WorkspaceError


def project_list(request: SignedInRequest) -> HttpResponse:
    projects = projects_of(request.user)
    if len(projects) == 1 and "all" not in request.GET:
        return redirect(projects[0])
    return render(request, "projects/list.html", {"projects": projects})


@administrator_page
def new_project(request: SignedInRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        try:
            project = add_project(by=request.user.username, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"Added {project}. Its docs are being indexed.")
            return redirect(project)
    return render(request, "projects/new.html", {"form": form})


@require_http_methods(["GET", "POST"])
@project_page(Access.ADMIN)
def general_settings(request: ProjectRequest) -> HttpResponse:
    project = request.actor.project
    form = ProjectForm(
        request.POST or None, initial=model_to_dict(project), may_move=request.user.is_superuser
    )
    if form.is_valid():
        try:
            change_project(project=project, by=request.actor.name, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, "Saved the settings.")
            return redirect("projects:settings", project.slug)
    context = {
        "form": form,
        "workspace_problem": _workspace_problem(project),
        "language_model": project.language_model,
        "server_url": settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "projects/general.html", context)


def _workspace_problem(project: Project) -> str:
    try:
        project.workspace.check_writable(project.folder or ".")
    except WorkspaceError as error:
        return str(error)
    return project.clone.problem if project.git_url else ""
