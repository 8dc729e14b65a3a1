from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ProjectAPIView
from core.projects.models import Access
from learning.learnings.filters import LearningFilter
from learning.learnings.serializers import LearningDetailSerializer, LearningSerializer
from learning.listing import ListingView


class LearningsView(ListingView):
    listing = LearningFilter

    serializer_class = LearningSerializer

    @extend_schema(parameters=listing.parameters(), responses=LearningSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """`role` gives those learned by it or adapted for it; the dates are of the learning."""
        return self.answer()


class LearningView(ProjectAPIView):
    access = Access.VIEWER
    serializer_class = LearningDetailSerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A learning that was merged answers with the one that it became."""
        learning = get_object_or_404(self.actor.project.learnings, pk=pk)
        return Response(self.get_serializer(learning.merged_into or learning).data)


urlpatterns = [
    path("learnings/", LearningsView.as_view(), name="learnings"),
    path("learnings/<int:pk>/", LearningView.as_view(), name="learning"),
]
