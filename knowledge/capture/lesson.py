"""What a capture's proposal stores: the draft, and where it is to go."""

from typing import Literal, cast

from django.template.defaultfilters import pluralize
from pydantic import BaseModel

from core.jobs.models import Job
from core.review.models import Proposal
from knowledge.capture.agents.contract import ProblemSummary
from knowledge.capture.drafts import Draft
from knowledge.capture.models import Capture
from knowledge.capture.routing import Route, Suggestion

CAPTURE = "capture"


def capture_of(proposal: Proposal) -> Capture:
    return cast(Job, proposal.job).capture


def secrets_warning(count: int) -> list[str]:
    if not count:
        return []
    return [f"{count} secret{pluralize(count, ' was,s were')} redacted before anything was stored."]


class Lesson(BaseModel):
    """Stored as JSON. A new field needs a default; any other change, a version and a migration."""

    version: Literal[1] = 1
    draft: Draft
    summary: ProblemSummary
    problem_type: str
    verified: bool
    suggestion: Suggestion
    route: Route  # The suggestion's, until a reviewer adjusts it.
    symptom_pointer: bool
    # Both are None when the classifier failed, until a reviewer supplies them.
    category: str | None
    wanted_slug: str | None
    slug: str | None = None  # The wanted one, with a suffix if that was taken.
    amend_path: str | None = None
    warnings: list[str]  # From extraction. Those about the workspace are made anew for each plan.

    @classmethod
    def of(cls, proposal: Proposal) -> "Lesson":
        return cls.model_validate(proposal.payload)

    @property
    def routes(self) -> list[Route]:
        return [route for route in Route if route is not Route.AMEND_EXISTING or self.amend_path]

    @property
    def is_unnamed(self) -> bool:
        return not (self.category and self.wanted_slug)

    @property
    def lacks_names(self) -> bool:
        return self.route.creates_doc and self.is_unnamed

    def routed(self, route: Route) -> "Lesson":
        """A reviewer who chooses DOC_ONLY means to leave MEMORY.md alone, so no pointer."""
        return self.model_copy(update={"route": route, "symptom_pointer": False})
