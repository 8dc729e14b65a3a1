from django.conf import settings
from django.http import HttpRequest


def server_url(request: HttpRequest) -> str:
    """The address at which others reach this server, with no slash at its end."""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
