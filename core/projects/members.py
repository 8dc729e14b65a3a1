from django.core.exceptions import ValidationError

from core.accounts.models import User
from core.projects.models import Access, Member, Project


def add_member(*, project: Project, username: str, access: Access) -> Member:
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        message = f"There is no user named {username}. The server's administrator adds users."
        raise ValidationError({"username": message})
    member, is_new = project.members.get_or_create(user=user, defaults={"access": access})
    if not is_new:
        raise ValidationError({"username": f"{user} is already a member, as {member.access}."})
    return member
