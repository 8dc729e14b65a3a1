from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ProjectAPIView
from core.projects.models import Access
from core.review.serializers import ProposalSerializer
from knowledge.freshness.checking import check_project


class LibraryCheckSerializer(serializers.Serializer[Any]):
    proposals = ProposalSerializer(many=True, help_text="Those that this check made.")


class ChecksView(ProjectAPIView):
    access = Access.CONTRIBUTOR
    serializer_class = LibraryCheckSerializer

    @extend_schema(operation_id="check_library", request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Look now for stale docs, near-duplicates and a memory file near its limit."""
        proposals = check_project(self.actor.project)
        return Response(self.get_serializer({"proposals": proposals}).data)


urlpatterns = [path("checks/", ChecksView.as_view(), name="checks")]
