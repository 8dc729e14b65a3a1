from django.apps import AppConfig


class ConsolidationConfig(AppConfig):
    name = "knowledge.consolidation"

    def ready(self) -> None:
        from core.jobs.kinds import register_job_kind
        from core.review.kinds import register_proposal_kind
        from knowledge.consolidation.pipeline import CONSOLIDATION_JOB
        from knowledge.consolidation.proposal_kind import ConsolidationKind

        register_job_kind(CONSOLIDATION_JOB)
        register_proposal_kind(ConsolidationKind())
