"""A real SMTP server on loopback."""

import re
import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):  # noqa: N802 aiosmtpd's name for it.
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def link(self):
        (message,) = self
        return re.search(r"https?://\S+", message.get_content())[0]


@contextmanager
def mail_server_down(settings):
    """The port is ours, and nothing listens on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = reserved.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://hardwon.example"
        yield settings.EMAIL_PORT


@contextmanager
def mail_server(settings):
    with mail_server_down(settings) as port:
        inbox = Inbox()
    server = Controller(inbox, "127.0.0.1", port, server_hostname="localhost", ready_timeout=30)
    server.start()
    try:
        yield inbox
    finally:
        server.stop()
