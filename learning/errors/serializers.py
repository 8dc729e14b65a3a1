from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.api.fields import BoundedListField
from learning.errors.models import Reprieve, Severity, Verdict
from learning.errors.reports import SEVERITIES
from learning.fields import (
    AmountField,
    ContextField,
    LabelField,
    MomentField,
    OptionalField,
    RoleField,
    TextField,
)
from learning.learnings.serializers import LessonSerializer

MAX_FINGERPRINT_PARTS = 50


@extend_schema_field({"type": "string", "example": "medium"})
class SeverityField(OptionalField):
    def to_internal_value(self, data: Any) -> Severity:
        if severity := SEVERITIES.get(super().to_internal_value(data).lower()):
            return severity
        raise serializers.ValidationError(f"Use one of: {', '.join(Severity.values)}.")


class FingerprintField(BoundedListField):
    child = TextField(max_length=1000, allow_blank=True)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, str | int):
            data = [data] if data != "" else []
        return super().to_internal_value(data)


class ReportSerializer(serializers.Serializer[Any]):
    message = TextField(help_text="The error, or a tool's whole output.")
    type = OptionalField(help_text="An exception's class, or the tool that failed.")
    severity = SeverityField(help_text="`low`, `medium` (the default), `high` or `critical`.")
    role = RoleField(required=False, allow_null=True, allow_blank=True)
    context = ContextField(  # type: ignore[assignment]
        required=False, allow_null=True, allow_blank=True, help_text="What was being done."
    )
    task = LabelField()
    run = LabelField(help_text="Within one run, a learning is charged once at most.")
    event_id = LabelField(help_text="Sent again, it gets its first answer and changes nothing.")
    source = LabelField(  # type: ignore[assignment]
        help_text="`hook` for an agent's failed tool call, which is unscored by default."
    )
    timestamp = MomentField(help_text="When it happened. Default: now.")
    fingerprint = FingerprintField(
        required=False,
        allow_null=True,
        max_length=MAX_FINGERPRINT_PARTS,
        help_text="Replaces the signature; `{{ default }}` stands for it. One string will do.",
    )


class AnswerSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    action = serializers.ChoiceField(Verdict.values, source="first_verdict")
    penalty = AmountField()
    reprieve = serializers.ChoiceField(
        Reprieve.values, allow_blank=True, help_text="Why a repeat cost nothing."
    )
    is_cut = serializers.BooleanField(help_text="The message was too long to store whole.")
    learning = LessonSerializer()
