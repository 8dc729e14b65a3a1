from collections.abc import Callable
from http import HTTPStatus

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse

from core.outages import is_from_a_program
from core.projects.models import Project


class DeletedProjectMiddleware:
    """A request that its project's deletion overtook gets 404: it is no fault of the server."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, IntegrityError | ObjectDoesNotExist) or not _is_orphan(request):
            return None
        if is_from_a_program(request):
            return JsonResponse(
                {"detail": "This project was deleted."}, status=HTTPStatus.NOT_FOUND
            )
        raise Http404


def _is_orphan(request: HttpRequest) -> bool:
    match request.resolver_match.kwargs if request.resolver_match else None:
        case {"slug": slug}:
            return not Project.objects.filter(slug=slug).exists()
        case {"number": number}:  # A Sentry DSN.
            return not Project.objects.filter(pk=number).exists()
    return False
