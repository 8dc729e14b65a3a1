"""A reviewer's place in the inbox, kept in their login so that it outlasts every form."""

from django.http import QueryDict

from core.projects.pages import ProjectRequest
from core.review.forms import InboxFilter

REMEMBERED = (*InboxFilter.base_fields, "page")


def remember_place(request: ProjectRequest) -> None:
    place = QueryDict(mutable=True)
    place.update({name: value for name in REMEMBERED if (value := request.GET.get(name))})
    if place.urlencode() != _query(request):
        request.session[_key(request)] = place.urlencode()


def last_filters(request: ProjectRequest) -> InboxFilter:
    return InboxFilter(QueryDict(_query(request)))


def inbox_url(request: ProjectRequest) -> str:
    """The inbox as they left it."""
    url, query = request.actor.project.get_absolute_url(), _query(request)
    return f"{url}?{query}" if query else url


def _query(request: ProjectRequest) -> str:
    return str(request.session.get(_key(request), ""))


def _key(request: ProjectRequest) -> str:
    return f"inbox-{request.actor.project.pk}"
