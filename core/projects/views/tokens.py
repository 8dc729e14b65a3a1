from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core.projects.forms import TokenForm
from core.projects.models import Access
from core.projects.pages import ProjectRequest, project_page
from core.projects.tokens import issue_token

# Carries a new token across the redirect. A session would put it in the database.
NEW_TOKEN_COOKIE = "new_token"


@project_page(Access.ADMIN)
@never_cache
def token_list(request: ProjectRequest) -> HttpResponse:
    project = request.actor.project
    form = TokenForm(request.POST or None)
    if form.is_valid():
        return _hand_over(request, issue_token(project=project, **form.cleaned_data))
    context = {
        "form": form,
        "tokens": project.tokens.order_by("-pk"),
        "new_token": request.get_signed_cookie(NEW_TOKEN_COOKIE, None, salt=request.actor.key),
    }
    response = render(request, "projects/tokens.html", context)
    response.delete_cookie(NEW_TOKEN_COOKIE, path=request.path)
    return response


@project_page(Access.ADMIN)
@require_POST
def revoke_token(request: ProjectRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(request.actor.project.tokens, pk=pk)
    token.delete()
    messages.success(request, f"Revoked the token “{token}”.")
    return redirect("projects:tokens", request.actor.project.slug)


def _hand_over(request: ProjectRequest, secret: str) -> HttpResponse:
    response = redirect("projects:tokens", request.actor.project.slug)
    response.set_signed_cookie(
        NEW_TOKEN_COOKIE,
        secret,
        salt=request.actor.key,
        max_age=60,
        path=request.path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response
