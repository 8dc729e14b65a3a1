from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A person. A superuser is the server's administrator, and an admin of every project."""
