from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.errors import Conflict
from core.projects.access import Actor
from core.review.kinds import Plan, ProposalKind
from core.review.models import Proposal
from knowledge.consolidation.ledger import absorb, absorbed, consolidations, forget
from knowledge.consolidation.planning.artifacts import tree_of
from knowledge.consolidation.plans import plan_consolidation
from knowledge.consolidation.presentation import review_context
from knowledge.consolidation.remerging import remerged
from knowledge.consolidation.selection import Selector, Unconsolidated
from knowledge.consolidation.serializers import (
    ConsolidationApprovalSerializer,
    ConsolidationProposalSerializer,
)
from knowledge.consolidation.state import CONSOLIDATION, Consolidation, Mode

Status = Proposal.Status


class ConsolidationKind(ProposalKind):
    name = CONSOLIDATION
    label = "Consolidation"
    template = "consolidation/review.html"
    serializer = ConsolidationProposalSerializer
    approval_serializer = ConsolidationApprovalSerializer

    def page_context(self, proposal: Proposal, actor: Actor) -> dict[str, Any]:
        return review_context(proposal, actor)

    def labels(self, proposal: Proposal) -> list[str]:
        return [proposal.payload["mode"]]

    def rebuild(self, proposal: Proposal) -> Plan:
        project, state = proposal.project, Consolidation.of(proposal)
        if state.mode is Mode.MILESTONE:
            _require_consolidated(proposal)
        else:
            # What another proposal has absorbed meanwhile was reviewed there.
            known = absorbed(project)
            unread = {path for path, digest in state.read.items() if digest not in known}
            if not unread:
                raise Conflict("All of this has been consolidated since. Reject this proposal.")
            findings = state.findings
            state.findings = [each for each in findings if each.passage.path in unread]
            state = remerged(project.workspace, state)
            state.findings = findings  # That other proposal may yet be undone.
        return plan_consolidation(project, state)

    def adjust(self, proposal: Proposal, choices: Mapping[str, Any]) -> Plan | None:
        state = Consolidation.of(proposal)
        if state.mode is Mode.MILESTONE:
            _require_consolidated(proposal)
        if choices.get("delete_plans") in (None, state.deletes):
            return None
        state.deletes = choices["delete_plans"]
        plan = plan_consolidation(proposal.project, state)
        # The texts stay as the reviewer read them: if their files have changed, it goes stale.
        writes = [each.file for each in proposal.changes.all() if each.after is not None]
        return replace(plan, changes=writes + [each for each in plan.changes if each.after is None])

    def apply(self, proposal: Proposal) -> None:
        state = Consolidation.of(proposal)
        if state.mode is not Mode.MILESTONE:
            absorb(proposal.project, state.read, proposal)
        _outdate_overlapping(proposal, f"Proposal {proposal.pk} was published first.")

    def undo(self, proposal: Proposal) -> None:
        forget(proposal)
        _outdate_overlapping(proposal, f"Proposal {proposal.pk} was undone.")


def _require_consolidated(proposal: Proposal) -> None:
    project = proposal.project
    keys = {phase.key for phase in Consolidation.of(proposal).phases}
    phases = [phase for phase in tree_of(project.workspace).phases if phase.key in keys]
    try:
        Selector(project.workspace, absorbed(project)).require_consolidated(phases)
    except Unconsolidated as refusal:
        raise Conflict(str(refusal)) from refusal


def _outdate_overlapping(proposal: Proposal, reason: str) -> None:
    proposal.project.lock()
    ours, pending = _paths(proposal), consolidations(proposal.project, Status.PENDING)
    overlapping = [other.pk for other in pending if ours & _paths(other)]
    pending.filter(pk__in=overlapping).update(status=Status.STALE, error=reason)


def _paths(proposal: Proposal) -> set[str]:
    return {*proposal.payload["read"], *proposal.changes.values_list("path", flat=True)}
