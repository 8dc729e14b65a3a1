from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import path
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.parsers import JSONParser
from core.api.views import ProjectAPIView, validated
from core.bodies import accepts_body
from core.jobs.api import JobSerializer
from core.jobs.models import Job
from core.limits import MAX_REQUEST_BYTES
from core.projects.models import Access
from knowledge.capture.agents.supplied import SuppliedDraft
from knowledge.capture.finding import capture_or_404
from knowledge.capture.serializers import CaptureSerializer, SubmissionSerializer
from knowledge.capture.submission import delete_capture, submit_draft, submit_transcript
from knowledge.capture.transcripts.conversation import UnreadableTranscript


class SubmitView(ProjectAPIView):
    access = Access.CONTRIBUTOR
    parser_classes = [JSONParser, MultiPartParser, FormParser]
    serializer_class = JobSerializer

    @extend_schema(
        request=SubmissionSerializer,
        responses={202: JobSerializer, 413: OpenApiResponse(description="Over 100 MB.")},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Capture a conversation or a draft. Poll the job for its proposal."""
        job = self._submit(request)
        return Response(self.get_serializer(job).data, status.HTTP_202_ACCEPTED)

    def _submit(self, request: Request) -> Job:
        sent = validated(SubmissionSerializer, request.data)
        hint = sent.get("hint") or ""
        if "draft" in sent:
            return submit_draft(actor=self.actor, draft=SuppliedDraft(**sent["draft"]), hint=hint)
        file = sent.get("transcript")
        data, name = (file.read(), file.name) if file else (sent["text"].encode(), "")
        try:
            return submit_transcript(
                actor=self.actor,
                data=data,
                name=name,
                hint=hint,
                conversation_id=sent.get("conversation") or "",
            )
        except UnreadableTranscript as error:
            raise ValidationError({"transcript" if file else "text": str(error)}) from error


class CaptureView(ProjectAPIView):
    """A capture's id is that of its job. Only its submitter and reviewers have access."""

    access = Access.CONTRIBUTOR
    serializer_class = CaptureSerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The redacted excerpt that the agents were given."""
        capture = capture_or_404(self.actor.project, pk)
        if not capture.is_open_to(self.actor):
            raise PermissionDenied("Only its submitter and reviewers can read a transcript.")
        return Response(self.get_serializer(capture).data)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete the excerpt, the job and its proposal for good. Published files stay."""
        capture = capture_or_404(self.actor.project, pk)
        delete_capture(capture, actor=self.actor)
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("captures/", accepts_body(MAX_REQUEST_BYTES)(SubmitView.as_view()), name="captures"),
    path("captures/<int:pk>/", CaptureView.as_view(), name="capture"),
]
