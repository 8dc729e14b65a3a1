from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from core.accounts.models import User
from core.audit.log import COMMAND_LINE, record


class Command(createsuperuser.Command):
    """Django's command, with an entry in the audit log."""

    def handle(self, *args: Any, **options: Any) -> None:
        known = list(User.objects.values_list("pk", flat=True))
        super().handle(*args, **options)
        for user in User.objects.filter(is_superuser=True).exclude(pk__in=known):
            record(by=COMMAND_LINE, action="added an administrator", subject=user.username)
