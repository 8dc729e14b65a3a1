"""API tokens. Only a digest is stored, so a token is shown once."""

import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, transaction
from django.utils import timezone

from core.audit.log import COMMAND_LINE, record, record_act
from core.digests import digest
from core.projects.access import Actor
from core.projects.models import Access, Project, Token

# Recording every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)


@transaction.atomic
def issue_token(*, project: Project, name: str, access: Access, by: str = COMMAND_LINE) -> str:
    secret = f"hw_{secrets.token_urlsafe(32)}"
    token = Token(
        project=project, name=name, access=access, digest=digest(secret), prefix=secret[:9]
    )
    token.clean_fields()
    token.save()
    record(by=by, action="created a token", subject=name, project=project, detail=_about(token))
    return secret


@transaction.atomic
def revoke_token(token: Token, *, actor: Actor) -> None:
    actor.require(Access.ADMIN)
    token.delete()
    record_act(actor, "revoked a token", token, _about(token))


def use_token(secret: str) -> Token | None:
    try:
        token = Token.objects.select_related("project").get(digest=digest(secret))
    except Token.DoesNotExist:
        return None
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > LAST_USE_PRECISION:
        with suppress(OperationalError):  # On a full disk, reading goes on.
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def _about(token: Token) -> str:
    return f"{token.access}, begins with {token.prefix}"
