from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import forms
from django.db import transaction

from core.audit.log import record_settings
from core.projects.models import Project
from learning.scores.amounts import POINT, thousandths
from learning.scores.ledger import MAX_REASON_LENGTH
from learning.scores.models import ScoringRules

MAX_BASE = 1000
MAX_DAILY_CAP = 1000


class PointsField(forms.DecimalField):
    """Shows points, and cleans to thousandths."""

    def __init__(self, label: str) -> None:
        super().__init__(label=label, min_value=0, max_value=MAX_BASE, decimal_places=3)

    def prepare_value(self, value: Any) -> Any:
        return Decimal(value) / POINT if isinstance(value, int) else value

    def clean(self, value: Any) -> int:
        return thousandths(super().clean(value))


class RulesForm(forms.Form):
    penalties_enabled = forms.BooleanField(
        label="Charge for repeated errors",
        required=False,
        help_text="When this is off, errors are still counted and learned from.",
    )
    scores_hooks = forms.BooleanField(
        label="Score the failures that agents’ hooks post",
        required=False,
        help_text="A red test is ordinary work, so by default they cost nothing and set no trend.",
    )
    base_low = PointsField("Low")
    base_medium = PointsField("Medium")
    base_high = PointsField("High")
    base_critical = PointsField("Critical")
    daily_cap = forms.IntegerField(
        min_value=1,
        max_value=MAX_DAILY_CAP,
        help_text="How often a role pays for one learning in a day, at most.",
    )

    def __init__(self, project: Project, data: Any) -> None:
        rules = ScoringRules.of(project)
        super().__init__(data, initial={name: getattr(rules, name) for name in self.base_fields})
        self.project = project

    @transaction.atomic
    def save(self, *, by: str) -> None:
        ScoringRules.locked(self.project)
        ScoringRules.objects.filter(project=self.project).update(**self.cleaned_data)
        before, after = self._as_shown(self.initial), self._as_shown(self.cleaned_data)
        record_settings(by=by, project=self.project, subject="Scoring", before=before, after=after)

    def _as_shown(self, values: Mapping[str, Any]) -> dict[str, object]:
        return {name: field.prepare_value(values[name]) for name, field in self.fields.items()}


class WaiverForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH, error_messages={"required": "Give a reason for the waiver."}
    )
    all = forms.BooleanField(required=False)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.fields["entry"] = forms.ModelMultipleChoiceField(project.ledger.all(), required=False)

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["all"] or self.cleaned_data["entry"]):
            raise forms.ValidationError("Select the penalties to waive.")
