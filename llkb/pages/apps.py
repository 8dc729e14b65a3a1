from django.apps import AppConfig


class PagesConfig(AppConfig):
    name = "llkb.pages"
    label = "llkb_pages"

    def ready(self) -> None:
        from core.review.kinds import register_proposal_kind
        from llkb.pages.proposal_kind import ExportKind

        register_proposal_kind(ExportKind())
