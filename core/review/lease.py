"""One writer per workspace, across processes and hosts."""

import time
import uuid
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from core.projects.models import Project
from core.review.models import PublisherLease

# Renewed before each file, so this is how long a killed publisher holds up the next.
DURATION = timedelta(seconds=15)


class LeaseLost(Exception):
    """The holder stalled for so long that someone else has taken over its work."""


class Lease:
    def __init__(self, project: Project) -> None:
        self._holder = uuid.uuid4()
        self._row = PublisherLease.objects.filter(project=project)
        PublisherLease.objects.get_or_create(project=project, defaults={"until": timezone.now()})

    def acquire(self, *, patience: float) -> bool:
        deadline = time.monotonic() + patience
        while True:
            now = timezone.now()
            free = self._row.filter(Q(holder=None) | Q(until__lt=now))
            if free.update(holder=self._holder, until=now + DURATION):
                return True
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)

    def renew(self) -> None:
        if not self._row.filter(holder=self._holder).update(until=timezone.now() + DURATION):
            raise LeaseLost

    def release(self) -> None:
        self._row.filter(holder=self._holder).update(holder=None)
