from django import forms
from django.db.models import QuerySet

from core.limits import MAX_NOTE_LENGTH
from core.review.kinds import PROPOSAL_KINDS
from core.review.models import Proposal

Status = Proposal.Status

TABS = {
    "waiting": [*Proposal.WAITING, *Proposal.IN_FLIGHT],
    "published": [Status.PUBLISHED],
    "rejected": [Status.REJECTED],
    "undone": [Status.UNDONE],
    "all": list(Status),
}


def kind_choices() -> list[tuple[str, str]]:
    return [("", "All kinds"), *((kind.name, kind.label) for kind in PROPOSAL_KINDS.values())]


class InboxFilter(forms.Form):
    """A value that is not valid filters nothing."""

    status = forms.ChoiceField(choices=[(tab, tab) for tab in TABS], required=False)
    kind = forms.ChoiceField(choices=kind_choices, required=False)
    by = forms.CharField(required=False)
    q = forms.CharField(required=False)

    @property
    def tab(self) -> str:
        self.is_valid()
        return self.cleaned_data.get("status") or "waiting"

    def narrow(self, proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
        """By everything but the tab, so that each tab can show its count."""
        self.is_valid()
        lookups = {"kind": "kind", "by": "job__started_by", "q": "title__icontains"}
        given = {lookup: self.cleaned_data.get(name) for name, lookup in lookups.items()}
        return proposals.filter(**{lookup: value for lookup, value in given.items() if value})


class RejectionForm(forms.Form):
    reason = forms.CharField(required=False, max_length=MAX_NOTE_LENGTH)


class CommentForm(forms.Form):
    text = forms.CharField(max_length=MAX_NOTE_LENGTH)
