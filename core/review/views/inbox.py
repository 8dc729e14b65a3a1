from contextlib import suppress
from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from core.errors import Conflict
from core.jobs.kinds import JOB_KINDS
from core.jobs.models import Job
from core.projects.models import Access, Project
from core.projects.pages import ProjectRequest, project_page
from core.review.decisions import reject_proposal
from core.review.forms import TABS, InboxFilter, RejectionForm
from core.review.kinds import PROPOSAL_KINDS
from core.review.models import Activity
from core.text import counted

PAGE_SIZE = 50
# Jobs that ended without a proposal stay in sight for this long.
RECENT = timedelta(days=7)


@require_GET
@project_page(Access.VIEWER)
def inbox(request: ProjectRequest) -> HttpResponse:
    project, filters = request.actor.project, InboxFilter(request.GET)
    matching = filters.narrow(project.proposals.all())
    counts = matching.aggregate(
        **{tab: Count("pk", filter=Q(status__in=statuses)) for tab, statuses in TABS.items()}
    )
    proposals = (
        matching.filter(status__in=TABS[filters.tab])
        .select_related("job")
        .annotate(comments=Count("activity", filter=Q(activity__verb=Activity.Verb.COMMENTED)))
        .order_by("-pk")
    )
    page = Paginator(proposals, PAGE_SIZE).get_page(request.GET.get("page"))
    jobs = _jobs_that_propose(project)
    recent = jobs.filter(finished_at__gt=timezone.now() - RECENT)
    context = {
        "filters": filters,
        "counts": counts,
        "page": page,
        "rows": [(proposal, PROPOSAL_KINDS[proposal.kind]) for proposal in page],
        "has_several_kinds": len(PROPOSAL_KINDS) > 1,
        "senders": jobs.order_by("started_by").values_list("started_by", flat=True).distinct(),
        "running": jobs.filter(status__in=Job.ACTIVE)[:10],
        "unproposed": recent.filter(status__in=[Job.Status.FAILED, Job.Status.SKIPPED])[:10],
    }
    return render(request, "review/inbox.html", context)


@require_POST
@project_page(Access.REVIEWER)
def reject_many(request: ProjectRequest) -> HttpResponse:
    project, form = request.actor.project, RejectionForm(request.POST)
    ids = [int(pk) for pk in request.POST.getlist("proposal") if pk.isdecimal() and len(pk) < 18]
    if not ids or not form.is_valid():
        messages.warning(request, "Tick the proposals to reject, and keep the reason short.")
        return redirect(project)
    rejected = 0
    for proposal in project.proposals.filter(pk__in=ids):
        with suppress(Conflict):
            reject_proposal(proposal, actor=request.actor, **form.cleaned_data)
            rejected += 1
    messages.success(request, f"Rejected {counted(rejected, 'proposal')}.")
    if rejected < len(ids):
        messages.warning(request, f"{len(ids) - rejected} had already been decided.")
    return redirect(project)


def _jobs_that_propose(project: Project) -> QuerySet[Job]:
    kinds = [kind.name for kind in JOB_KINDS.values() if kind.success == Job.Status.PROPOSED]
    return project.jobs.filter(kind__in=kinds).order_by("-pk")
