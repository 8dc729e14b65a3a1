from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from core.accounts.pages import administrator_page
from core.audit.filters import EntryFilter
from core.audit.models import Entry
from core.pages.spreadsheets import Rows, csv_download
from core.projects.models import Access
from core.projects.pages import ProjectRequest, project_page

ENTRIES_PER_PAGE = 50
MAX_EXPORTED = 50_000  # The file is built in memory.


@require_safe
@project_page(Access.ADMIN)
def project_log(request: ProjectRequest) -> HttpResponse:
    entries = Entry.objects.filter(project=request.actor.project)
    return _log(request, entries, "audit/project.html", menus=["by", "action"])


@require_safe
@administrator_page
def server_log(request: HttpRequest) -> HttpResponse:
    entries = Entry.objects.all()
    return _log(request, entries, "audit/server.html", menus=["by", "action", "project"])


def _log(
    request: HttpRequest, entries: QuerySet[Entry], template: str, *, menus: list[str]
) -> HttpResponse:
    filters = EntryFilter(entries, request.GET)
    if request.GET.get("format") == "csv":
        return _export(filters)
    context = {
        "filters": filters,
        "menus": [(filters[name], filters.choices(name)) for name in menus],
        "page": Paginator(filters.matching(), ENTRIES_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, template, context)


def _export(filters: EntryFilter) -> HttpResponse:
    if not filters.is_valid():
        return HttpResponseBadRequest(filters.errors.as_text(), content_type="text/plain")
    if filters.matching().count() > MAX_EXPORTED:
        refusal = f"An export holds at most {MAX_EXPORTED:,} entries. Choose fewer days."
        return HttpResponseBadRequest(refusal, content_type="text/plain")
    return csv_download(_rows(filters.matching()), name=f"audit-{timezone.localdate()}.csv")


def _rows(entries: QuerySet[Entry]) -> Rows:
    yield "at", "by", "action", "subject", "detail", "project"
    for each in entries.iterator():
        at = timezone.localtime(each.at).isoformat(timespec="seconds")
        yield at, each.by, each.action, each.subject, each.detail, each.project_slug
