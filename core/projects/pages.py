"""What every page of a project shares: the access check and the navigation."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django_htmx.middleware import HtmxDetails

from core.accounts.models import User
from core.projects.access import Actor, projects_of
from core.projects.models import Access

View = Callable[..., HttpResponse]


class SignedInRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


class ProjectRequest(SignedInRequest):
    actor: Actor


def project_page(needed: Access) -> Callable[[View], View]:
    """Turn the URL's slug into `request.actor`, and show times in the project's zone."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: ProjectRequest, slug: str, **kwargs: Any) -> HttpResponse:
            request.actor = Actor.for_user(request.user, slug)
            request.actor.require(needed)
            with timezone.override(request.actor.project.zone):
                return view(request, **kwargs)

        return checked

    return decorate


def navigation(request: HttpRequest) -> dict[str, Any]:
    context: dict[str, Any] = {}
    if isinstance(user := getattr(request, "user", None), User):
        context["my_projects"] = projects_of(user)
    if actor := getattr(request, "actor", None):
        context |= {"actor": actor, "project": actor.project}
    return context
