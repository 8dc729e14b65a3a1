from django.http import HttpRequest
from django.middleware import common

from core.outages import is_from_a_program


class CommonMiddleware(common.CommonMiddleware):
    """Redirects no program's write to add a slash: its client would drop the body, or stop."""

    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        if is_from_a_program(request) and request.method not in ("GET", "HEAD"):
            return False
        return super().should_redirect_with_slash(request)
