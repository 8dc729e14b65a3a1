from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from core.projects.models import Access, Project
from core.projects.pages import ProjectRequest, project_page
from hardwon.dashboard.charts import chart_rows
from hardwon.dashboard.exports import TABLES, as_csv
from hardwon.dashboard.filters import OFFERED_DAYS, Filters
from hardwon.dashboard.headlines import headlines
from hardwon.dashboard.links import Links
from learning.statistics.report import Statistics, statistics_of

LESSONS_PER_PAGE = 10


@require_safe
@project_page(Access.VIEWER)
def index(request: ProjectRequest) -> HttpResponse:
    project, filters = request.actor.project, Filters(request.GET)
    stats = statistics_of(project, **filters.chosen())
    links = Links(project.slug, stats.period, stats.role)
    roles = set(project.tallies.values_list("role", flat=True).distinct())
    context = {
        "filters": filters,
        "periods": sorted({*OFFERED_DAYS, stats.period.days}),
        "roles": sorted({*roles, stats.role} - {""}),
        "is_empty": not roles and not stats.role and not stats.total_learnings,
        "stats": stats,
        "links": links,
        "headlines": headlines(stats, links),
        "chart": chart_rows(stats.timeline, links),
        "tables": TABLES,
        **_lessons(project, stats, request.GET.get("page")),
    }
    return render(request, "dashboard/index.html", context)


@require_safe
@project_page(Access.VIEWER)
def export(request: ProjectRequest, table: str) -> HttpResponse:
    if table not in TABLES:
        raise Http404
    project, filters = request.actor.project, Filters(request.GET)
    if not filters.is_valid():
        return HttpResponseBadRequest(filters.errors.as_text(), content_type="text/plain")
    stats = statistics_of(project, **filters.chosen())
    name = f"{project.slug}-{table}-{stats.period.since}-to-{stats.period.until}.csv"
    return HttpResponse(
        as_csv(TABLES[table](project, stats)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _lessons(project: Project, stats: Statistics, number: str | None) -> dict[str, Any]:
    page = Paginator(stats.records, LESSONS_PER_PAGE).get_page(number)
    learnings = project.learnings.in_bulk([record.learning_id for record in page])
    lessons = [(learnings.get(record.learning_id), record) for record in page]
    return {
        "page": page,
        "lessons": [(learning, record) for learning, record in lessons if learning],
    }
