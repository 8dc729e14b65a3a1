"""API tokens. Only a digest is stored, so a token is shown once."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from core.projects.models import Access, Project, Token

# Recording every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)


def issue_token(*, project: Project, name: str, access: Access) -> str:
    secret = f"hw_{secrets.token_urlsafe(32)}"
    token = Token(
        project=project, name=name, access=access, digest=_digest(secret), prefix=secret[:9]
    )
    token.clean_fields()
    token.save()
    return secret


def use_token(secret: str) -> Token | None:
    token = Token.objects.select_related("project").filter(digest=_digest(secret)).first()
    now = timezone.now()
    if token and (not token.last_used_at or now - token.last_used_at > LAST_USE_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def _digest(secret: str) -> str:
    # 256 random bits need no salt and no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
