from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from core.projects.models import Access
from core.projects.pages import ProjectRequest, project_page
from core.workspace.folder import WorkspaceError
from knowledge.freshness.checking import check_project


@require_POST
@project_page(Access.CONTRIBUTOR)
def check_now(request: ProjectRequest) -> HttpResponse:
    project = request.actor.project
    try:
        count = len(check_project(project))
    except WorkspaceError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"The check made {count or 'no'} new proposal{pluralize(count)}.")
    return redirect(project)
