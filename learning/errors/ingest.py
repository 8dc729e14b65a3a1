"""Records error reports: each gets its learning, verdict and penalty, in one transaction."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from django.db import transaction

from core.projects.models import Project
from learning.errors.counting import count_events
from learning.errors.fairness import CLOCK_SLACK, Circumstances, judge
from learning.errors.grouping import sign_again_if_outdated, variants_for
from learning.errors.models import ErrorEvent, LearningDay, Variant
from learning.errors.reinforcing import reinforce
from learning.errors.reports import Report
from learning.errors.runs import Runs
from learning.group_commit import GroupCommit
from learning.learnings.models import Learning
from learning.scores.ledger import book
from learning.scores.models import LedgerEntry, ScoringRules
from learning.timing import timed

Batch = Sequence[Report]


def record_errors(project: Project, batch: Batch) -> list[ErrorEvent]:
    """The events, in the batch's order, once committed. A resent report gets its first event."""
    return _commits.submit(project, batch)


@timed("recording errors")
@transaction.atomic
def _record_batches(project: Project, batches: Sequence[Batch]) -> list[list[ErrorEvent]]:
    rules = ScoringRules.locked(project)
    sign_again_if_outdated(project, rules)
    by_id = _already_recorded(project, batches)
    fresh = _without_resends(batches, known=set(by_id))
    events = _record(project, rules, fresh) if any(fresh) else {}
    by_id |= {event.event_id: event for event in events.values()}
    return [[events.get(report) or by_id[report.event_id] for report in batch] for batch in batches]


_commits = GroupCommit(_record_batches)


def _already_recorded(project: Project, batches: Sequence[Batch]) -> dict[str, ErrorEvent]:
    ids = {report.event_id for batch in batches for report in batch if report.event_id}
    if not ids:
        return {}
    # SQLite uses the partial index only if its condition is repeated.
    found = project.errors.filter(event_id__gt="", event_id__in=ids).prefetch_related("learning")
    return {event.event_id: event for event in found}


def _without_resends(batches: Sequence[Batch], *, known: set[str]) -> list[list[Report]]:
    """Each batch in the order that its errors happened."""
    fresh: list[list[Report]] = []
    for batch in batches:
        kept = []
        for report in batch:
            if not report.event_id or report.event_id not in known:
                known.add(report.event_id)
                kept.append(report)
        fresh.append(sorted(kept, key=lambda report: report.occurred_at))
    return fresh


def _record(
    project: Project, rules: ScoringRules, batches: Sequence[Batch]
) -> dict[Report, ErrorEvent]:
    reports = [report for batch in batches for report in batch]
    variants = variants_for(project, reports)
    # By key alone: given the project too, SQLite may walk all of its learnings.
    learnings = Learning.objects.in_bulk({variant.learning_id for variant in variants.values()})
    events = {
        report: _event(project, report, variants[report.signature.digest], learnings)
        for report in reports
    }
    for report, event in events.items():
        event.is_unscored = report.is_from_hook and not rules.scores_hooks
    _judge(rules, [[events[report] for report in batch] for batch in batches])
    saved = ErrorEvent.objects.bulk_create(events.values())
    book([_penalty(event) for event in saved if event.penalty], count_events(saved))
    reinforce(project, saved)
    return events


def _judge(rules: ScoringRules, batches: Sequence[Sequence[ErrorEvent]]) -> None:
    events = [event for batch in batches for event in batch]
    runs, charges = Runs(events), _charges(events)
    met: set[int] = set()
    for batch in batches:
        in_batch: set[int] = set()
        for event in batch:
            learning, key = event.learning, (event.learning_id, event.day, event.role)
            case = Circumstances(
                base=rules.base(event.severity) if rules.penalties_enabled else 0,
                daily_cap=rules.daily_cap,
                is_first=not learning.occurrences and learning.pk not in met,
                is_in_cluster=runs.join(event) or learning.pk in in_batch,
                is_expected=learning.is_expected,
                is_unscored=event.is_unscored,
                was_archived=learning.status == Learning.Status.ARCHIVED,
                predates_lesson=event.occurred_at < learning.learned_at - CLOCK_SLACK,
                has_role=bool(event.role),
                charges_that_day=charges[key],
            )
            event.verdict, event.penalty, event.reprieve = judge(case)
            event.first_verdict = event.verdict
            charges[key] += bool(event.penalty)
            in_batch.add(learning.pk)
            met.add(learning.pk)
    runs.save()


def _charges(events: Sequence[ErrorEvent]) -> Counter[tuple[int, date, str]]:
    days = LearningDay.objects.filter(
        learning__in={event.learning_id for event in events},
        day__in={event.day for event in events},
    )
    rows = days.values_list("learning_id", "day", "role", "charges")
    return Counter({(learning, day, role): charges for learning, day, role, charges in rows})


def _event(
    project: Project, report: Report, variant: Variant, learnings: dict[int, Learning]
) -> ErrorEvent:
    return ErrorEvent(
        project=project,
        learning=learnings[variant.learning_id],
        variant_id=variant.pk,
        event_id=report.event_id,
        is_from_sdk=report.is_from_sdk,
        type=report.type,
        message=report.message,
        is_cut=report.is_cut,
        severity=report.severity,
        role=report.role,
        context=report.context,
        task=report.task,
        run=report.run,
        occurred_at=report.occurred_at,
        day=report.occurred_at.astimezone(project.zone).date(),
    )


def _penalty(event: ErrorEvent) -> LedgerEntry:
    return LedgerEntry(
        project_id=event.project_id,
        role=event.role,
        kind=LedgerEntry.Kind.PENALTY,
        amount=-event.penalty,
        day=event.day,
        learning_id=event.learning_id,
        event_id=event.pk,
    )
