from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.schema import TOO_FAST, example
from core.api.views import ProjectAPIView, validated
from core.projects.models import Access
from learning.actions.advice import advise
from learning.actions.recording import record_action
from learning.actions.serializers import (
    ActionSerializer,
    AdviceListSerializer,
    PlanSerializer,
    RewardSerializer,
)
from learning.errors.rate import admit
from learning.solutions.answers import add_docs


class ActionsView(ProjectAPIView):
    access = Access.CONTRIBUTOR

    @extend_schema(
        request=ActionSerializer,
        responses={201: RewardSerializer, 429: TOO_FAST},
        examples=[
            example(
                "A lesson applied",
                {"role": "Developer", "content": "Added icalendar to requirements.txt"},
            )
        ],
    )
    def post(self, request: Request, slug: str) -> Response:
        """Post what a role did. It earns a bonus for each lesson that it applied."""
        actor = self.actor
        admit(actor.key, 1)
        with timezone.override(actor.project.zone):
            sent = validated(ActionSerializer, request.data)
        given = {name: value for name, value in sent.items() if value}
        action = record_action(actor.project, **given)
        bonuses = action.applications.select_related("entry", "learning").order_by("pk")
        answer = RewardSerializer({"id": action.pk, "bonuses": bonuses}).data
        add_docs(request, actor.project, [bonus["learning"] for bonus in answer["bonuses"]])
        return Response(answer, status.HTTP_201_CREATED)


class AdviceView(ProjectAPIView):
    access = Access.VIEWER

    @extend_schema(
        request=PlanSerializer,
        responses=AdviceListSerializer,
        examples=[example("A plan", {"context": "about to release to production"})],
    )
    def post(self, request: Request, slug: str) -> Response:
        """The lessons that bear on what is about to be done, best first. Nothing is stored."""
        plan = validated(PlanSerializer, request.data)
        results = advise(self.actor.project, context=plan["context"], role=plan.get("role") or "")
        answer = AdviceListSerializer({"results": results}).data
        add_docs(request, self.actor.project, [each["learning"] for each in answer["results"]])
        return Response(answer)


urlpatterns = [
    path("actions/", ActionsView.as_view(), name="actions"),
    path("advice/", AdviceView.as_view(), name="advice"),
]
