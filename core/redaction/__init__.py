"""Takes secrets out of text before it is stored, shown or sent to a model."""

from .redact import Redacted, redact
from .values import MARK

__all__ = ["MARK", "Redacted", "redact"]
