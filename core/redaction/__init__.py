"""Takes secrets out of text before it is stored, shown or sent to a model."""

from core.redaction.redact import Redacted, redact
from core.redaction.values import MARK

__all__ = ["MARK", "Redacted", "redact"]
