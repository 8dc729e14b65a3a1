"""Every learning is created and changed here, so that what follows learnings hears of it."""

import re
import secrets
from collections.abc import Sequence
from typing import Any

from core.projects.models import Project
from learning.learnings.models import Learning
from learning.learnings.signals import learnings_written


def create_learnings(project: Project, learnings: Sequence[Learning]) -> None:
    """Saves them, naming those that have no name. The caller holds the scoring lock."""
    if not learnings:
        return
    for learning in learnings:
        learning.project = project
    _name(project, [learning for learning in learnings if not learning.name])
    Learning.objects.bulk_create(learnings)
    learnings_written.send(Learning, project=project, learnings=learnings, created=True)


def update_learning(learning: Learning, **fields: Any) -> None:
    """The caller holds the scoring lock."""
    for name, value in fields.items():
        setattr(learning, name, value)
    learning.save(update_fields=fields)
    learnings_written.send(Learning, project=learning.project, learnings=[learning], created=False)


def _name(project: Project, unnamed: Sequence[Learning]) -> None:
    # Two errors of one type on one day need two names.
    while unnamed:
        for learning in unnamed:
            subject = re.sub(r"[^A-Za-z0-9]", "", learning.error_type)[:40] or learning.kind.title()
            day = learning.learned_at.astimezone(project.zone).date()
            learning.name = f"Learning-{subject}-{day}-{secrets.token_hex(3)}"
        names = {learning.name for learning in unnamed}
        if len(names) == len(unnamed) and not project.learnings.filter(name__in=names).exists():
            return
