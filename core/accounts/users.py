"""Adding and changing users. Once the server has an administrator, it always has one."""

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import transaction

from core.accounts.models import User
from core.errors import Conflict


def add_user(*, username: str, password: str, administrator: bool = False) -> User:
    """How strong a password must be is the caller's decision."""
    if not password:
        raise ValidationError("The password is empty.")
    user = User(username=username, is_superuser=administrator)
    user.set_password(password)
    user.full_clean(validate_unique=False)
    with transaction.atomic():
        lock_users()
        if namesake := User.objects.filter(username__iexact=user.username).first():
            raise ValidationError({"username": f"There is already a user named {namesake}."})
        user.save()
    return user


@transaction.atomic
def change_standing(*, user: User, active: bool, administrator: bool) -> None:
    lock_users()
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk)
    if not (active and administrator) and not others.exists():
        raise Conflict(f"{user} is the only administrator. Make someone else one first.")
    User.objects.filter(pk=user.pk).update(is_active=active, is_superuser=administrator)


def lock_users() -> None:
    """Make other callers wait until this transaction ends.

    There may be no user to lock yet, so the row that describes their table stands in.
    """
    ContentType.objects.select_for_update().get_or_create(app_label="accounts", model="user")
