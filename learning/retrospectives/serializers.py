from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from learning.errors.models import MAX_LABEL_LENGTH
from learning.fields import LabelField, OptionalField, RoleField
from learning.retrospectives.contract import Outcome
from learning.retrospectives.models import MAX_INSIGHT_LENGTH, Insight, Retrospective, TeamEvent
from learning.retrospectives.outcomes import read_outcomes
from learning.text import cleaned

MAX_OUTCOMES = 40


@extend_schema_field(OpenApiTypes.ANY)
class OutcomesField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        try:
            outcomes = read_outcomes(data)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None
        if len(outcomes) > MAX_OUTCOMES:
            raise serializers.ValidationError(f"Send at most {MAX_OUTCOMES} outcomes.")
        if any(len(text) > MAX_INSIGHT_LENGTH for _, text in outcomes):
            raise serializers.ValidationError(f"Keep each to {MAX_INSIGHT_LENGTH:,} characters.")
        return [Outcome(str(group), cleaned(text)) for group, text in outcomes]


class TeamEventSerializer(serializers.Serializer[TeamEvent]):
    type = serializers.ChoiceField(TeamEvent.Type.values)
    task = LabelField(help_text="As its errors and actions name it; or the milestone's name.")
    role = RoleField(required=False, allow_null=True, allow_blank=True)
    outcomes = OutcomesField(
        required=False,
        allow_null=True,
        help_text="Sentences, or lists under `successes`, `failures`, `learnings`, `improvements`.",
    )
    event_id = LabelField(help_text="Sent again, it changes nothing.")

    def validate_task(self, task: str | None) -> str:
        return cleaned(task or "")[:MAX_LABEL_LENGTH]


class ReceiptSerializer(serializers.Serializer[TeamEvent]):
    id = serializers.IntegerField()


class WordingSerializer(serializers.Serializer[Any]):
    text = OptionalField(max_length=MAX_INSIGHT_LENGTH, help_text="Replaces its text.")
    step = OptionalField(max_length=MAX_INSIGHT_LENGTH, help_text="Replaces its prevention step.")


class InsightSerializer(serializers.ModelSerializer[Insight]):
    error_ids = serializers.ListField(child=serializers.IntegerField())
    action_ids = serializers.ListField(child=serializers.IntegerField())
    status = serializers.CharField(help_text="`pending`, `accepted` or `dismissed`.")

    class Meta:
        model = Insight
        fields = [
            "id",
            "group",
            "text",
            "step",
            "about",
            "error_ids",
            "action_ids",
            "status",
            "decided_by",
            "learning",
        ]


class GroupsSerializer(serializers.Serializer[Any]):
    successes = InsightSerializer(many=True)
    failures = InsightSerializer(many=True)
    learnings = InsightSerializer(many=True)
    improvements = InsightSerializer(many=True)


class TotalsSerializer(serializers.ModelSerializer[Retrospective]):
    class Meta:
        model = Retrospective
        fields = ["errors", "repeats", "actions", "applications"]


class RetrospectiveSerializer(serializers.ModelSerializer[Retrospective]):
    insights = GroupsSerializer(source="groups")
    totals = TotalsSerializer(source="*")
    url = serializers.CharField(source="get_absolute_url")

    class Meta:
        model = Retrospective
        fields = [
            "id",
            "trigger",
            "title",
            "task",
            "role",
            "learning",
            "since",
            "created_at",
            "totals",
            "insights",
            "url",
        ]
