"""Makes two learnings of one that holds different errors, and forgives the first of each."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from core.audit.log import record_act
from core.errors import Conflict
from core.projects.access import Actor
from learning.errors.grouping import draft_learning
from learning.errors.models import ErrorEvent, Variant, Verdict
from learning.errors.recounting import add_to_trends, recount
from learning.learnings.corrections import begin_correction
from learning.learnings.models import Learning, Relation
from learning.learnings.signals import learning_split
from learning.learnings.writing import create_learnings, update_learning
from learning.scores.ledger import waive_penalties
from learning.signatures.signing import sign
from learning.timing import timed

# What a learning takes from the first error of its kind.
FOUNDING_FIELDS = ["error_type", "error_line", "category", "role", "learned_at"]
WRITTEN_FIELDS = ["title", "root_cause", "situation", "behaviour", "prevention", "engine"]


@timed("splitting a learning")
@transaction.atomic
def split_learning(learning: Learning, *, variants: Collection[int], actor: Actor) -> Learning:
    """The chosen wordings, with their events and penalties, become the learning returned."""
    begin_correction(learning, actor)
    chosen = _chosen(learning, set(variants))
    founder = learning.variants.earliest("pk")
    new = _draft(chosen)
    new.is_expected = learning.is_expected
    create_learnings(actor.project, [new])
    Relation.objects.create(source=new, target=learning, kind=Relation.Kind.RELATED)

    add_to_trends(learning, sign=-1)
    learning.ledger.filter(event__variant__in=variants).update(learning=new)
    ErrorEvent.objects.filter(variant__in=variants).update(learning=new)
    chosen.update(learning=new)
    if founder.pk in variants and learning.kind == Learning.Kind.ERROR:
        _describe_what_remains(learning)
    for part in (new, learning):
        _forgive_first(part, actor)
        update_learning(part, **recount(part))
        add_to_trends(part)
    record_act(actor, "split a learning", learning, f"Split off {new}")
    learning_split.send(Learning, project=actor.project, old=learning, new=new)
    return new


def _chosen(learning: Learning, ids: set[int]) -> QuerySet[Variant]:
    own = set(learning.variants.values_list("pk", flat=True))
    if not ids:
        raise ValidationError({"variants": "Choose the wordings that are another error."})
    if not ids <= own:
        raise Conflict("A chosen wording does not belong to this learning, or no longer does.")
    if ids == own:
        raise ValidationError({"variants": "Leave at least one wording in this learning."})
    return Variant.objects.filter(pk__in=ids)


def _draft(variants: QuerySet[Variant]) -> Learning:
    # An imported wording may have no event yet.
    first = _earliest(ErrorEvent.objects.filter(variant__in=variants))
    sample = (first.variant if first else variants.earliest("pk")).sample
    draft = draft_learning(
        sign(**sample),
        message=sample["message"],
        context=sample.get("context", ""),
        task=first.task if first else "",
        role=first.role if first else "",
    )
    if first:
        draft.learned_at = first.occurred_at
    return draft


def _describe_what_remains(learning: Learning) -> None:
    draft = _draft(learning.variants.all())
    fields = FOUNDING_FIELDS if learning.edited_by else FOUNDING_FIELDS + WRITTEN_FIELDS
    update_learning(learning, **{name: getattr(draft, name) for name in fields})


def _forgive_first(learning: Learning, actor: Actor) -> None:
    first = _earliest(learning.events.all())
    # One that arrived after the forgiven event, but happened before it, was not charged.
    if not first or (not first.penalty and learning.events.filter(verdict=Verdict.FORGIVEN)[:1]):
        return
    first.verdict, first.reprieve = Verdict.FORGIVEN, ""
    first.save(update_fields=["verdict", "reprieve"])
    reason = "A split showed that this was the first error of its kind."
    waive_penalties(first.ledger.all(), actor=actor, reason=reason)


def _earliest(events: QuerySet[ErrorEvent]) -> ErrorEvent | None:
    return events.order_by("occurred_at", "pk").first()
