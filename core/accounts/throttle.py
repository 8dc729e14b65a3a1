"""Slows guessing and floods of mail. Tries are rows, so every web process counts the same ones."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from core.accounts.models import SignInTry
from core.digests import digest

MAX_TRIES = 10
MAX_RESET_REQUESTS = 3
WINDOW_MINUTES = 15


def count_try(username: str) -> int:
    """How many this name has left. Raises ValidationError if it had none, be it a user's or not."""
    return _count(f"sign in {username}", MAX_TRIES, "Too many wrong passwords.")


def forget_tries(username: str) -> None:
    SignInTry.objects.filter(name=digest(f"sign in {username}")).delete()


def count_reset_request(address: str) -> None:
    _count(f"reset {address.casefold()}", MAX_RESET_REQUESTS, "Too many requests for this address.")


def _count(key: str, limit: int, refusal: str) -> int:
    SignInTry.objects.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    # Stored before it is counted, so that guesses sent together cannot all slip through.
    # And as a digest, because people type their password into the wrong field.
    this = SignInTry.objects.create(name=digest(key))
    left = limit - SignInTry.objects.filter(name=this.name).count()
    if left < 0:
        this.delete()
        raise ValidationError(f"{refusal} Try again in {WINDOW_MINUTES} minutes.")
    return left
