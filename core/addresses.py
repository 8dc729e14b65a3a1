import os

from django.conf import settings


def server_url() -> str:
    """Where people open this server, for links that are made outside a request."""
    last_served = settings.ADDRESS_FILE.read_text() if settings.ADDRESS_FILE.exists() else ""
    known = settings.PUBLIC_URL or last_served or os.environ.get("HARDWON_URL")
    return known or "http://127.0.0.1:8000"
