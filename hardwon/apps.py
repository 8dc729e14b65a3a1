from django.apps import AppConfig


class HardwonConfig(AppConfig):
    name = "hardwon"

    def ready(self) -> None:
        # Not in the package's __init__: the CLI must start without Celery or Django.
        from hardwon import celery  # noqa: F401
