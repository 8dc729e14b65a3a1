from django.dispatch import Signal

# Sent after a publication or its undoing has committed, with `project` and the `paths` written.
files_written = Signal()
