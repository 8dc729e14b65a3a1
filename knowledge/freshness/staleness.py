from collections.abc import Iterable

from core.projects.models import Project
from core.review.models import Proposal
from knowledge.freshness.models import Finding


def stale_reasons(project: Project, paths: Iterable[str]) -> dict[str, str]:
    """Why each of these docs may no longer be true. Sound docs are left out."""
    findings = (
        Finding.objects.filter(project=project, path__in=list(paths), is_standing=True)
        .exclude(stale_reason="")
        .exclude(proposal__status=Proposal.Status.REJECTED)
    )
    return dict(findings.values_list("path", "stale_reason"))
