import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)

SLOW_MILLISECONDS = 100


@contextmanager
def timed(operation: str) -> Iterator[None]:
    """Logs a slow operation. Also a decorator."""
    started = time.perf_counter()
    try:
        yield
    finally:
        milliseconds = (time.perf_counter() - started) * 1000
        if milliseconds > SLOW_MILLISECONDS:
            logger.warning("Slow learning operation: %s took %d ms", operation, milliseconds)
