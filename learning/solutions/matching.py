"""Brings quotations and variants together by their openings, from either side."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from core.projects.models import Project
from learning.errors.models import Variant
from learning.solutions.models import DocLink, Opening, Quote
from learning.solutions.phrases import Phrase, is_quoted, phrases_in

Errors = Sequence[tuple[int, Phrase]]  # Each with its learning.
Quotes = Sequence[tuple[str, Phrase]]  # Each with its doc's path.


def errors_of(variants: Iterable[Variant]) -> Errors:
    return [(v.learning_id, each) for v in variants for each in phrases_in(v.type, v.template)]


def errors_like(project: Project, quotes: Quotes) -> Errors:
    openings = Opening.objects.filter(project=project, words__in={q.opening for _, q in quotes})
    variants = Variant.objects.filter(pk__in=openings.values("variant"))
    return errors_of(variants.only("learning_id", "type", "template"))


def quotes_like(project: Project, errors: Errors) -> Quotes:
    found = Quote.objects.filter(project=project, opening__in={e.opening for _, e in errors})
    rows = found.values_list("solution__path", "type", "text", "details")
    return [(path, Phrase(type, text, details)) for path, type, text, details in rows]


def link(project: Project, errors: Errors, quotes: Quotes) -> None:
    """The caller holds the scoring lock, so a doc and an error cannot miss each other."""
    by_opening = defaultdict(list)
    for path, quote in quotes:
        by_opening[quote.opening].append((path, quote))
    pairs = {
        (learning, path)
        for learning, error in errors
        for path, quote in by_opening[error.opening]
        if is_quoted(error, by=quote)
    }
    # A conflict is a link that exists, or one that a reviewer has removed.
    DocLink.objects.bulk_create(
        (DocLink(project=project, learning_id=pk, path=path) for pk, path in sorted(pairs)),
        ignore_conflicts=True,
    )
