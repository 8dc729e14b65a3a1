"""The filters that the list page and the REST list share."""

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import TruncDate

from core.projects.models import Project
from learning.retrospectives.models import Insight, Retrospective, Trigger
from learning.roles import normalise_role

WAITING, DECIDED = "waiting", "decided"


class Filters(forms.Form):
    trigger = forms.ChoiceField(choices=[("", "Any trigger"), *Trigger.choices], required=False)
    status = forms.ChoiceField(
        choices=[("", "Any status"), (WAITING, "Insights waiting"), (DECIDED, "All decided")],
        required=False,
    )
    task = forms.CharField(required=False)
    role = forms.CharField(required=False)
    learning = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)
    since = forms.DateField(required=False)
    until = forms.DateField(required=False)

    def found_in(self, project: Project) -> QuerySet[Retrospective]:
        """Newest first. Filters that are not valid are left out."""
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if "role" in given:
            given["role"] = normalise_role(given["role"])
        found = project.retrospectives.prefetch_related("insights").order_by("-pk")
        if status := given.pop("status", None):
            waiting = Exists(
                Insight.objects.filter(retrospective=OuterRef("pk"), status=Insight.Status.PENDING)
            )
            found = found.filter(waiting if status == WAITING else ~waiting)
        lookups = {"since": "day__gte", "until": "day__lte"}
        dated = found.alias(day=TruncDate("created_at", tzinfo=project.zone))
        return dated.filter(**{lookups.get(name, name): value for name, value in given.items()})
