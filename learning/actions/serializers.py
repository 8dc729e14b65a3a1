from typing import Any

from rest_framework import serializers

from core.api.pagination import OnePageSerializer
from core.limits import MAX_ACTION_LENGTH
from learning.actions.models import Application
from learning.fields import AmountField, ContextField, LabelField, MomentField, RoleField, TextField
from learning.learnings.serializers import LessonSerializer
from learning.scores.models import Score


class ActionSerializer(serializers.Serializer[Any]):
    role = RoleField()
    content = TextField(max_length=MAX_ACTION_LENGTH, help_text="What was done, in its own words.")
    context = ContextField(  # type: ignore[assignment]
        required=False, allow_null=True, allow_blank=True, help_text="What was being worked on."
    )
    task = LabelField(help_text="A learning pays a role once for each task.")
    event_id = LabelField(help_text="Sent again, it gets its first answer and changes nothing.")
    timestamp = MomentField(help_text="When it was done. Default: now.")


class BonusSerializer(serializers.Serializer[Application]):
    amount = AmountField(source="entry.amount")
    score = serializers.ChoiceField(Score.values, source="entry.score")
    kind = serializers.ChoiceField(Application.Kind.values)
    learning = LessonSerializer()
    evidence = serializers.CharField(help_text="The sentence that earned it.")
    relevance = serializers.FloatField()


class RewardSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    bonuses = BonusSerializer(many=True)


class PlanSerializer(serializers.Serializer[Any]):
    context = ContextField(help_text="What is about to be done.")  # type: ignore[assignment]
    role = RoleField(
        required=False, allow_null=True, allow_blank=True, help_text="Whom to word the advice for."
    )


class AdviceSerializer(serializers.Serializer[Any]):
    learning = LessonSerializer()
    score = serializers.FloatField(help_text="Above 0.8, and at most 1.")
    prevention = serializers.ListField(child=serializers.CharField())


class AdviceListSerializer(OnePageSerializer):
    results = AdviceSerializer(many=True)
