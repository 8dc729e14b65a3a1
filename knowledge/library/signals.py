from django.dispatch import Signal

# Sent with `project` when its solutions folder or memory file is given another path.
library_moved = Signal()
