from django.apps import AppConfig


class SubsystemsConfig(AppConfig):
    name = "knowledge.subsystems"

    def ready(self) -> None:
        from core.review.kinds import register_proposal_kind
        from core.search.sources import register_kind, register_source
        from knowledge.subsystems.proposal_kind import RenameKind
        from knowledge.subsystems.sources import KNOWLEDGE, knowledge_files, knowledge_url

        register_source(knowledge_files)
        register_kind(KNOWLEDGE, url=knowledge_url)
        register_proposal_kind(RenameKind())
