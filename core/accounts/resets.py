"""Links that set a new password. Django's tokens end with a new password, address or sign-in."""

import logging

from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from core.accounts.models import User
from core.addresses import server_url
from core.audit.log import record

logger = logging.getLogger(__name__)


def make_reset_path(*, user: User, by: str) -> str:
    record(by=by, action="made a reset link", subject=user.username)
    return _path(user)


def mail_reset_links(address: str) -> None:
    """One to each active account that has this address."""
    for user in PasswordResetForm().get_users(address):
        assert isinstance(user, User)
        context = {"user": user, "link": server_url() + _path(user)}
        text = render_to_string("accounts/reset_mail.txt", context)
        try:
            send_mail("Reset your Hardwon password", text, None, [user.email])
        except OSError as error:
            logger.error("Could not mail a reset link to %s: %s", user, error)
            record(by=user.username, action="could not be sent a reset link", detail=str(error))
        else:
            record(by=user.username, action="was sent a reset link", subject=user.email)


def _path(user: User) -> str:
    number = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:reset", args=[number, default_token_generator.make_token(user)])
