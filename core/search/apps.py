from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "core.search"

    def ready(self) -> None:
        from core.search import receivers  # noqa: F401
