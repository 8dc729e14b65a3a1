from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ProjectAPIView, validated
from core.jobs.api import JobSerializer
from core.projects.models import Access
from knowledge.consolidation.phases import phase_states
from knowledge.consolidation.serializers import ConsolidationRequestSerializer, PhaseListSerializer
from knowledge.consolidation.starting import is_automatic, start_consolidation


class ConsolidationsView(ProjectAPIView):
    access = Access.CONTRIBUTOR
    serializer_class = JobSerializer

    @extend_schema(request=ConsolidationRequestSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Consolidate a phase. Poll the job for its proposal."""
        asked = validated(ConsolidationRequestSerializer, request.data)
        job = start_consolidation(self.actor, **asked)
        return Response(self.get_serializer(job).data, status.HTTP_202_ACCEPTED)


class PhasesView(ProjectAPIView):
    access = Access.VIEWER
    serializer_class = PhaseListSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The workspace's phases and their states, in the order of work."""
        project = self.actor.project
        listing = {"automatic": is_automatic(project), "results": phase_states(project)}
        return Response(self.get_serializer(listing).data)


urlpatterns = [
    path("consolidations/", ConsolidationsView.as_view(), name="consolidations"),
    path("phases/", PhasesView.as_view(), name="phases"),
]
