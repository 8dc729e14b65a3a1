from django.apps import AppConfig


class OnboardingConfig(AppConfig):
    name = "hardwon.onboarding"

    def ready(self) -> None:
        from core.jobs.kinds import register_job_kind
        from hardwon.onboarding.feeding import DEMO_JOB

        register_job_kind(DEMO_JOB)
