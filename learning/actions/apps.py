from django.apps import AppConfig

from learning.learnings.signals import learnings_merged, learnings_written


class ActionsConfig(AppConfig):
    name = "learning.actions"

    def ready(self) -> None:
        from learning.actions.cues import file_learnings
        from learning.actions.recording import follow_merge

        learnings_written.connect(file_learnings)
        learnings_merged.connect(follow_merge)
