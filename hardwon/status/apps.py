from django.apps import AppConfig


class StatusConfig(AppConfig):
    name = "hardwon.status"

    def ready(self) -> None:
        from hardwon.status import events, receivers  # noqa: F401
