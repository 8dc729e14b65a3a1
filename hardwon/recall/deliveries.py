"""Records what is handed over, and sees that a conversation gets each thing once."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction

from core.projects.models import Project
from hardwon.recall.findings import Finding


def undelivered(project: Project, findings: Sequence[Finding], conversation: str) -> list[Finding]:
    if not conversation or not findings:
        return list(findings)
    # SQLite uses the partial index only if its condition is repeated.
    earlier = project.deliveries.exclude(conversation="").filter(
        conversation=conversation, path__in=[finding.path for finding in findings]
    )
    given = set(earlier.values_list("path", "anchor"))
    return [finding for finding in findings if (finding.path, finding.anchor) not in given]


def deliver(project: Project, findings: Sequence[Finding], conversation: str) -> list[Finding]:
    """Records the findings, and returns all but those that a concurrent call recorded first."""
    if not findings:
        return []
    with transaction.atomic():
        # In one order, so that two calls cannot each wait for a row of the other.
        ordered = sorted(findings, key=lambda finding: (finding.path, finding.anchor))
        claimed = [finding for finding in ordered if _claim(project, finding, conversation)]
    return [finding for finding in findings if finding in claimed]


def _claim(project: Project, finding: Finding, conversation: str) -> bool:
    try:
        with transaction.atomic():
            project.deliveries.create(
                path=finding.path,
                anchor=finding.anchor,
                kind=finding.kind,
                conversation=conversation,
            )
    except IntegrityError:
        return False
    return True
