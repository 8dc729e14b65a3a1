from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from core.pages.handover import hand_over, render_with_secret
from core.projects import tokens
from core.projects.forms import TokenForm
from core.projects.models import Access
from core.projects.pages import ProjectRequest, project_page


@project_page(Access.ADMIN)
def token_list(request: ProjectRequest) -> HttpResponse:
    project = request.actor.project
    form = TokenForm(request.POST or None)
    if form.is_valid():
        secret = tokens.issue_token(project=project, by=request.actor.name, **form.cleaned_data)
        return hand_over(request, secret, to=request.path)
    context = {"form": form, "tokens": project.tokens.order_by("-pk")}
    return render_with_secret(request, "projects/tokens.html", context)


@project_page(Access.ADMIN)
@require_POST
def revoke_token(request: ProjectRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(request.actor.project.tokens, pk=pk)
    tokens.revoke_token(token, actor=request.actor)
    messages.success(request, f"Revoked the token “{token}”.")
    return redirect("projects:tokens", request.actor.project.slug)
