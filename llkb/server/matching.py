"""Finds a pattern's lesson by the same rule as on files, reading only rows that may be it."""

from django.db.models import Q

from core.projects.models import Project
from llkb.loop.events import Event, folded, matching_lesson
from llkb.server.models import Entry

# SQLite refuses a very long LIKE pattern, and the rule has the last word anyway.
NEEDLE_LENGTH = 200


def matching_entry(project: Project, event: Event) -> Entry | None:
    lessons = project.llkb_entries.lessons().active()
    searches = [
        (
            "pattern",
            event.selector_value.strip(),
            Event(event.type, selector_value=event.selector_value),
        ),
        ("folded_trigger", folded(event.context), Event(event.type, context=event.context)),
    ]
    for column, needle, part in searches:
        if needle:
            rows = lessons.filter(Q((f"{column}__contains", needle[:NEEDLE_LENGTH])))
            # By key alone, so that a common word does not load every lesson that has it.
            for pk in rows.values_list("pk", flat=True):
                entry = lessons.get(pk=pk)
                if matching_lesson([entry.item], part):
                    return entry
    return None
