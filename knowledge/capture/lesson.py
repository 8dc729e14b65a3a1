"""What a capture's proposal stores: the draft, and where it is to go."""

from typing import Literal, cast

from pydantic import BaseModel

from core.jobs.models import Job
from core.review.models import Proposal
from core.text import counted
from knowledge.capture.agents.contract import ProblemSummary
from knowledge.capture.drafts import Draft
from knowledge.capture.models import Capture
from knowledge.capture.routing import RATIONALES, Route, Suggestion, amendment_rationale

CAPTURE = "capture"


def capture_of(proposal: Proposal) -> Capture:
    return cast(Job, proposal.job).capture


def secrets_warning(count: int) -> list[str]:
    if not count:
        return []
    return [f"{counted(count, 'secret was', 'secrets were')} redacted before anything was stored."]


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
    twins: list[int] = []  # The proposals for this problem that it met on entering the inbox.
    warnings: list[str]  # From extraction. Those about the workspace are made when shown.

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

    @property
    def writes_pointer(self) -> bool:
        return self.route is Route.DOC_ONLY and self.symptom_pointer and bool(self.draft.pointer)

    def routed(self, route: Route) -> "Lesson":
        return self.model_copy(update={"route": route})

    def amending(self, path: str | None) -> "Lesson":
        """Suggested anew, because a doc on its problem has appeared or, with None, has gone."""
        if path == self.amend_path:
            return self
        route = Route.AMEND_EXISTING if path else Route.DOC_ONLY
        rationale = amendment_rationale(path) if path else RATIONALES[route]
        reasons = [*self.suggestion.reasons, rationale if path else f"{self.amend_path} is gone."]
        suggestion = self.suggestion.model_copy(
            update={"route": route, "rationale": rationale, "reasons": reasons}
        )
        return self.routed(route).model_copy(update={"suggestion": suggestion, "amend_path": path})
