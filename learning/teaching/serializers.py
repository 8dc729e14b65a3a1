from rest_framework import serializers

from core.review.serializers import ApprovalSerializer, ProposalSerializer
from learning.teaching.contradictions import Keep


class ContradictionProposalSerializer(ProposalSerializer):
    learnings = serializers.ListField(source="payload.learnings", child=serializers.IntegerField())
    statements = serializers.ListField(source="payload.statements", child=serializers.CharField())
    meta_learning = serializers.IntegerField(source="payload.meta")
    keep = serializers.ChoiceField(Keep.choices, source="payload.keep")

    class Meta(ProposalSerializer.Meta):
        fields = [
            *ProposalSerializer.Meta.fields,
            *("learnings", "statements", "meta_learning", "keep"),
        ]


class ContradictionApprovalSerializer(ApprovalSerializer):
    keep = serializers.ChoiceField(
        Keep.choices, required=False, help_text="The other lesson is archived. Default: both."
    )
