from typing import Any

from core.projects.access import Actor
from core.review.kinds import Plan, ProposalKind
from core.review.models import Proposal
from core.review.serializers import ApprovalSerializer, ProposalSerializer
from knowledge.subsystems.renaming import RENAME, plan_rename


class RenameKind(ProposalKind):
    name = RENAME
    label = "Rename"
    template = "subsystems/rename.html"
    serializer = ProposalSerializer
    approval_serializer = ApprovalSerializer

    def page_context(self, proposal: Proposal, actor: Actor) -> dict[str, Any]:
        return {}

    def rebuild(self, proposal: Proposal) -> Plan:
        return plan_rename(proposal.project.workspace, **proposal.payload)
