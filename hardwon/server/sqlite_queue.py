"""What Celery's SQLAlchemy transport needs to serve as the queue when there is no Redis."""

import sqlite3
from contextlib import closing

from celery import current_app
from django.conf import settings

# Each step of a job waits for one poll at most. The transport's own default is a second.
POLLING_SECONDS = 0.05

# The transport only hides a delivered message, and every poll would scan the ones left behind.
DELETE_DELIVERED = """
    CREATE TRIGGER IF NOT EXISTS delete_delivered AFTER UPDATE OF visible ON kombu_message
    WHEN NOT new.visible BEGIN DELETE FROM kombu_message WHERE id = new.id; END
"""


def prepare_queue() -> None:
    """Safe to repeat. Call it once before processes start together, or they race for the tables."""
    if settings.REDIS_URL:
        return
    from kombu.transport.sqlalchemy import Transport

    # As a transport option it would be passed on to SQLAlchemy, which refuses it.
    Transport.polling_interval = POLLING_SECONDS
    with closing(sqlite3.connect(settings.QUEUE_FILE, timeout=30, isolation_level=None)) as queue:
        queue.execute("PRAGMA journal_mode=WAL")
        with current_app.connection_for_write() as broker:
            for each in current_app.amqp.queues.values():
                each.declare(channel=broker.default_channel)
        queue.execute(DELETE_DELIVERED)
