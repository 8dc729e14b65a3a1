from django import forms
from django.db.models import QuerySet

from learning.listing import MAX_ID, Listing
from learning.scores.models import LedgerEntry


class LedgerFilter(Listing):
    linked = ["learning"]

    kind = forms.ChoiceField(required=False, choices=LedgerEntry.Kind.choices)
    learning = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)

    @property
    def order(self) -> str:
        return "day"

    def matching(self) -> QuerySet[LedgerEntry]:
        entries = LedgerEntry.objects.filter(self.scope(), self.equal("role", "kind"))
        if since := self.cleaned_data["since"]:
            entries = entries.filter(day__gte=since)
        if until := self.cleaned_data["until"]:
            entries = entries.filter(day__lte=until)
        return entries.prefetch_related("reversal", "learning")
