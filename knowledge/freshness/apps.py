from django.apps import AppConfig


class FreshnessConfig(AppConfig):
    name = "knowledge.freshness"

    def ready(self) -> None:
        from core.review.kinds import register_proposal_kind
        from knowledge.freshness.proposal_kind import FreshnessKind

        register_proposal_kind(FreshnessKind())
