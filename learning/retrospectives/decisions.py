"""The team accepts or dismisses each insight."""

from django.db import transaction
from django.utils import timezone

from core.audit.log import record_act
from core.errors import Conflict
from core.projects.access import Actor
from core.projects.models import Access
from learning.learnings.models import Learning, Relation
from learning.learnings.writing import create_learnings, update_learning
from learning.retrospectives.contract import Group
from learning.retrospectives.models import Insight
from learning.scores.models import ScoringRules
from learning.text import cleaned


@transaction.atomic
def accept_insight(actor: Actor, insight: Insight, *, text: str = "", step: str = "") -> None:
    """Makes it a learning. `text` and `step` reword it. Accepting it again changes nothing."""
    if not _decide(actor, insight, Insight.Status.ACCEPTED):
        return
    wording = cleaned(text)
    is_reworded = wording not in ("", insight.text)
    insight.text = wording or insight.text
    about = insight.about
    while about and about.merged_into:  # It was merged while the retrospective was being held.
        about = about.merged_into
    insight.about = about
    insight.step = (cleaned(step) or insight.step) if about else ""
    insight.learning = _accepted_before(insight) or _learn(actor, insight, is_reworded=is_reworded)
    if about and insight.step and insight.step not in about.prevention:
        # A person chose this step, so no engine may write over it.
        update_learning(about, prevention=[*about.prevention, insight.step], edited_by=actor.name)
    insight.save()


@transaction.atomic
def dismiss_insight(actor: Actor, insight: Insight) -> None:
    if _decide(actor, insight, Insight.Status.DISMISSED):
        insight.save()


@transaction.atomic
def reopen_insight(actor: Actor, insight: Insight) -> None:
    """Takes back a dismissal."""
    _lock(actor, insight)
    if insight.status == Insight.Status.ACCEPTED:
        raise Conflict("This insight has become a learning. Archive that to take it back.")
    insight.status, insight.decided_by, insight.decided_at = Insight.Status.PENDING, "", None
    insight.save()
    record_act(actor, "reopened an insight", insight.text)


def _lock(actor: Actor, insight: Insight) -> None:
    actor.require(Access.REVIEWER)
    ScoringRules.locked(actor.project)
    insight.refresh_from_db()


def _decide(actor: Actor, insight: Insight, status: Insight.Status) -> bool:
    _lock(actor, insight)
    if insight.status == status:
        return False
    if not insight.is_pending:
        raise Conflict(f"{insight.decided_by} has already {insight.status} this insight.")
    insight.status, insight.decided_by, insight.decided_at = status, actor.name, timezone.now()
    record_act(actor, f"{status} an insight", insight.text)
    return True


def _accepted_before(insight: Insight) -> Learning | None:
    """Two retrospectives can cover the same events, and so say the same."""
    twins = Insight.objects.filter(
        retrospective__project=insight.retrospective.project_id,
        about=insight.about,
        text=insight.text,
        learning__status=Learning.Status.ACTIVE,
    )
    twin = twins.first()
    return twin.learning if twin else None


def _learn(actor: Actor, insight: Insight, *, is_reworded: bool) -> Learning:
    about, retrospective = insight.about, insight.retrospective
    advice = insight.step or (insight.text if insight.group == Group.IMPROVEMENTS else "")
    learning = Learning(
        kind=Learning.Kind.INSIGHT,
        title=insight.text,
        category=about.category if about else "",
        situation=f"From the retrospective on: {retrospective.title}",
        prevention=[advice] if advice else [],
        role=retrospective.role or (about.role if about else ""),
        edited_by=actor.name if is_reworded else "",
    )
    create_learnings(actor.project, [learning])
    if about:
        Relation.objects.create(source=learning, target=about, kind=Relation.Kind.ABOUT)
        update_learning(about, confirmations=about.confirmations + 1)
    return learning
