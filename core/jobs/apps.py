from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks

from core.llm.client import parse_spec


class JobsConfig(AppConfig):
    name = "core.jobs"

    def ready(self) -> None:
        checks.register(check_language_model)


def check_language_model(**kwargs: Any) -> list[checks.Error]:
    if settings.LANGUAGE_MODEL:
        try:
            parse_spec(settings.LANGUAGE_MODEL)
        except ValueError as error:
            return [checks.Error("HARDWON_MODEL is not valid.", hint=str(error), id="jobs.E001")]
    return []
