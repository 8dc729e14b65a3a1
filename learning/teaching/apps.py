from datetime import timedelta

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save

MODEL_REQUESTS = 6  # One question: asked twice if malformed, and each tried three times.


class TeachingConfig(AppConfig):
    name = "learning.teaching"

    def ready(self) -> None:
        from core.queue import MODEL_QUEUE
        from core.review.kinds import register_proposal_kind
        from learning.actions.models import Action
        from learning.learnings.chores import ChoreKind, register_chore
        from learning.learnings.signals import learnings_written, roles_added
        from learning.teaching import adapting, comparing, refining
        from learning.teaching.proposal_kind import ContradictionKind

        lease = timedelta(minutes=1, seconds=MODEL_REQUESTS * settings.LANGUAGE_MODEL_TIMEOUT)
        register_chore(
            ChoreKind(refining.CHORE, refining.refine, batch_size=1, lease=lease, queue=MODEL_QUEUE)
        )
        register_chore(ChoreKind(adapting.CHORE, adapting.adapt))
        register_chore(ChoreKind(comparing.CHORE, comparing.compare))
        register_proposal_kind(ContradictionKind())
        learnings_written.connect(refining.queue_new)
        learnings_written.connect(adapting.queue_written)
        roles_added.connect(adapting.queue_written)
        learnings_written.connect(comparing.queue_written)
        post_save.connect(adapting.queue_applied, sender=Action)
