"""All are sent inside the transaction, under the scoring lock. Leave slow work to a chore."""

from django.dispatch import Signal

# project, learnings, created: their text, status, roles or contexts are new.
learnings_written = Signal()
# project, added: how many errors each of these learnings has just gained.
errors_counted = Signal()
# project, survivor, merged: what pointed at `merged` now belongs to `survivor`.
learnings_merged = Signal()
# project, old, new: some of the wordings of `old` have become `new`.
learning_split = Signal()
# project, variants: wordings that the project had not seen.
variants_added = Signal()
