"""The routes that work on a whole store."""

from django.utils import timezone
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import APISettings

from core.api.views import validated
from core.projects.models import Access
from llkb.export.building import build_export
from llkb.export.options import Options
from llkb.server.api.base import StoreAPIView
from llkb.server.api.serializers import (
    ExportFilterSerializer,
    PruneSerializer,
    PushSerializer,
    WholeSerializer,
)
from llkb.server.pushing import load_snapshot, push
from llkb.server.storage import prune_store
from llkb.sharing.snapshots import Snapshot
from llkb.upkeep import pruning
from llkb.upkeep.health import health_of


class StoreView(StoreAPIView):
    write_access = Access.CONTRIBUTOR

    @extend_schema(parameters=[WholeSerializer], responses=dict)
    def get(self, request: Request, slug: str) -> Response:
        """What the store's files hold: `config`, `lessons`, `components` and `analytics`."""
        if validated(WholeSerializer, request.query_params)["whole"]:
            return Response(load_snapshot(self.actor.project).as_json())
        return Response(self.enabled_store().as_json())

    @extend_schema(
        request=PushSerializer,
        responses={200: dict, 413: OpenApiResponse(description="Over 50 MB.")},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Merge a store into the shared one."""
        sent = Snapshot.from_json(validated(PushSerializer, request.data))
        return Response(push(self.actor, sent))


class AlwaysJSON(DefaultContentNegotiation):
    """Leaves `?format=` to the view."""

    settings = APISettings({"URL_FORMAT_OVERRIDE": None})  # type: ignore[arg-type, assignment]


class ExportView(StoreAPIView):
    content_negotiation_class = AlwaysJSON

    @extend_schema(parameters=[ExportFilterSerializer], responses=dict)
    def get(self, request: Request, slug: str) -> Response:
        """The files for AutoGen, with statistics, warnings and what was skipped."""
        options = Options(**validated(ExportFilterSerializer, request.query_params))
        export = build_export(self.enabled_store(), options, now=timezone.now())
        return Response(export.as_json())


class HealthView(StoreAPIView):
    @extend_schema(responses=dict)
    def get(self, request: Request, slug: str) -> Response:
        """Low-confidence, declining and unused entries, with recommendations."""
        return Response(health_of(self.enabled_store(), now=timezone.now()).as_json())


class PruneView(StoreAPIView):
    access = Access.REVIEWER

    @extend_schema(request=PruneSerializer, responses=dict)
    def post(self, request: Request, slug: str) -> Response:
        """Delete old history, archive on request, and regenerate analytics."""
        options = pruning.Options(**validated(PruneSerializer, request.data))
        return Response(prune_store(self.actor, options).as_json())
