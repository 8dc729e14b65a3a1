"""How often docs are recalled, and which are used most."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Q

from core.projects.models import Project
from knowledge.library.sources import DOC


@dataclass(frozen=True)
class Recalls:
    count: int = 0
    last_at: datetime | None = None


def recalls_of(project: Project, paths: Collection[str]) -> dict[str, Recalls]:
    rows = (
        project.deliveries.filter(path__in=paths)
        .values("path")
        .annotate(count=Count("pk"), last_at=Max("created_at"))
    )
    return {row["path"]: Recalls(row["count"], row["last_at"]) for row in rows}


def most_used(project: Project, limit: int) -> list[str]:
    """Paths of docs, by votes that they helped less votes that they did not, then by recalls."""
    docs = project.entries.filter(kind=DOC).values("path")
    recalls = project.deliveries.filter(path__in=docs).values_list("path").annotate(n=Count("pk"))
    balance = Count("pk", filter=Q(helped=True)) - Count("pk", filter=Q(helped=False))
    votes = project.votes.filter(path__in=docs).values_list("path").annotate(n=balance)
    recalled, voted = Counter(dict(recalls)), Counter(dict(votes))
    used = recalled.keys() | voted.keys()
    return sorted(used, key=lambda path: (-voted[path], -recalled[path], path))[:limit]
