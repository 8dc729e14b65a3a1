"""The one way to a language model: each call is checked against a project's cap, and counted."""

from django.conf import settings
from django.db import connection

from core.llm.client import LanguageModel
from core.llm.exchange import Reply, Request
from core.projects.models import Project
from core.usage.budget import count_call, usage_of


class CapReached(Exception):
    """The call was not made. It is no ModelFailed, since the caller has something better to do."""


class MeteredModel(LanguageModel):
    def __init__(self, spec: str, *, project: Project) -> None:
        super().__init__(spec, timeout=settings.LANGUAGE_MODEL_TIMEOUT)
        self.project = project

    def send(self, request: Request) -> Reply:
        if usage_of(self.project, days=1).cap_reached:
            raise CapReached(f"{self.project} has reached its daily token cap.")
        if not connection.in_atomic_block:
            connection.close()  # The pool can lend it to others for the minutes this may take.
        reply = None
        try:
            reply = super().send(request)
        finally:
            count_call(self.project, reply)
        return reply
