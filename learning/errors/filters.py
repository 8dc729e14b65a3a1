from django import forms
from django.db.models import QuerySet

from learning.errors.models import ErrorEvent, Verdict
from learning.listing import MAX_ID, Listing


class ErrorFilter(Listing):
    linked = ["learning", "task", "run"]

    learning = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    verdict = forms.ChoiceField(required=False, choices=Verdict.choices)
    task = forms.CharField(required=False)
    run = forms.CharField(required=False, strip=False)
    expected = forms.ChoiceField(
        required=False, choices=[("0", "Without expected"), ("1", "Only expected")]
    )

    @property
    def order(self) -> str:
        return "occurred_at"

    def matching(self) -> QuerySet[ErrorEvent]:
        chosen = self.cleaned_data
        events = ErrorEvent.objects.filter(
            self.scope(), self.equal("role", "verdict", "task", "run"), self.during("occurred_at")
        )
        # SQLite uses a partial index only if its condition is repeated.
        events = events.filter(**{f"{name}__gt": "" for name in ("task", "run") if chosen[name]})
        if chosen["expected"]:
            choose = events.filter if chosen["expected"] == "1" else events.exclude
            events = choose(learning__in=self.project.learnings.filter(is_expected=True))
        return events.defer("message").prefetch_related("variant", "ledger")
