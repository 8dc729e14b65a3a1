from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ProjectAPIView
from core.projects.access import Actor
from core.projects.addresses import server_url
from core.projects.models import Access


class ProjectSerializer(serializers.Serializer[Actor]):
    slug = serializers.SlugField(source="project.slug")
    name = serializers.CharField(source="project.name")
    access = serializers.ChoiceField(Access.choices, help_text="The token's level.")
    url = serializers.SerializerMethodField(help_text="The project's page.")

    def get_url(self, actor: Actor) -> str:
        return server_url(self.context["request"]) + actor.project.get_absolute_url()


class ProjectView(ProjectAPIView):
    access = Access.VIEWER
    serializer_class = ProjectSerializer
    pagination_class = None

    @extend_schema(
        operation_id="project_retrieve", summary="Describe the project", tags=["project"]
    )
    def get(self, request: Request, slug: str) -> Response:
        """Also a way to check a token: the answer gives its level."""
        return Response(self.get_serializer(self.actor).data)


urlpatterns = [path("", ProjectView.as_view(), name="project")]
