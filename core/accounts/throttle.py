"""Slows the guessing of passwords. Tries are rows, so every web process counts the same ones."""

from datetime import timedelta
from hashlib import sha256

from django.core.exceptions import ValidationError
from django.utils import timezone

from core.accounts.models import SignInTry

MAX_TRIES = 10
WINDOW_MINUTES = 15


def count_try(username: str) -> None:
    """Raises ValidationError if this name, be it a user's or not, has had too many."""
    SignInTry.objects.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    # Stored before it is counted, so that guesses sent together cannot all slip through.
    this = SignInTry.objects.create(name=_digest(username))
    if SignInTry.objects.filter(name=this.name).count() > MAX_TRIES:
        this.delete()
        raise ValidationError(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")


def forget_tries(username: str) -> None:
    SignInTry.objects.filter(name=_digest(username)).delete()


def _digest(username: str) -> str:
    # People type their password into the wrong field.
    return sha256(username.encode()).hexdigest()
