from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ProjectAPIView, validated
from core.projects.models import Access
from learning.statistics.report import statistics_of
from learning.statistics.serializers import StatsQuerySerializer, StatsSerializer


class StatsView(ProjectAPIView):
    access = Access.VIEWER
    serializer_class = StatsSerializer
    pagination_class = None

    @extend_schema(parameters=[StatsQuerySerializer])
    def get(self, request: Request, slug: str) -> Response:
        """The dashboard's figures. Rates are fractions, and null when there is no data."""
        query = validated(StatsQuerySerializer, request.query_params)
        return Response(StatsSerializer(statistics_of(self.actor.project, **query)).data)


urlpatterns = [path("stats/", StatsView.as_view(), name="stats")]
