from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q, QuerySet

from core.audit.models import Entry

# Near the calendar's ends, a day's start in the project's zone cannot be told in UTC.
DAY_LIMITS = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 12, 31))]
DAY_INPUT = forms.DateInput({"type": "date"})


class EntryFilter(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=200)
    by = forms.CharField(label="Who", required=False, max_length=200)
    action = forms.CharField(required=False, max_length=100)
    project = forms.CharField(required=False, max_length=50)
    since = forms.DateField(label="From", required=False, validators=DAY_LIMITS, widget=DAY_INPUT)
    until = forms.DateField(label="To", required=False, validators=DAY_LIMITS, widget=DAY_INPUT)

    LOOKUPS = {
        "by": "by",
        "action": "action",
        "project": "project_slug",
        "since": "at__date__gte",
        "until": "at__date__lte",
    }

    def __init__(self, entries: QuerySet[Entry], data: Any) -> None:
        super().__init__(data)
        self._entries = entries

    def matching(self) -> QuerySet[Entry]:
        """Newest first. None match a filter that is not valid."""
        if not self.is_valid():
            return self._entries.none().order_by("-pk")
        sent = self.cleaned_data
        exact = {lookup: sent[name] for name, lookup in self.LOOKUPS.items() if sent[name]}
        entries = self._entries.filter(**exact)
        if text := sent["q"]:
            entries = entries.filter(Q(subject__icontains=text) | Q(detail__icontains=text))
        return entries.order_by("-pk")

    def choices(self, name: str) -> list[str]:
        column = self.LOOKUPS[name]
        values = self._entries.exclude(**{column: ""}).values_list(column, flat=True)
        return list(values.order_by(column).distinct())
