from django.apps import AppConfig


class SearchingConfig(AppConfig):
    name = "learning.searching"

    def ready(self) -> None:
        from core.search.sources import register_kind
        from learning.learnings.chores import ChoreKind, register_chore
        from learning.learnings.signals import learnings_written
        from learning.searching import documents

        register_kind(documents.KIND, url=documents.page_url)
        register_chore(ChoreKind(documents.CHORE, documents.index_learnings, batch_size=20))
        learnings_written.connect(documents.queue_indexing)
