import sqlite3
from contextlib import closing

import pytest
from celery import Celery

from hardwon.server import sqlite_queue


@pytest.fixture
def app(settings, tmp_path, monkeypatch):
    settings.REDIS_URL, settings.QUEUE_FILE = "", tmp_path / "queue.db"
    with Celery(broker=f"sqla+sqlite:///{settings.QUEUE_FILE}", set_as_current=False) as app:
        monkeypatch.setattr(sqlite_queue, "current_app", app)
        sqlite_queue.prepare_queue()
        yield app


@pytest.fixture
def ask(settings, app):
    with closing(sqlite3.connect(settings.QUEUE_FILE)) as database:
        yield lambda query: database.execute(query).fetchone()[0]


def test_readers_of_the_queue_do_not_block_writers(ask):
    assert ask("PRAGMA journal_mode") == "wal"


def test_a_message_is_deleted_once_delivered_and_no_sooner(app, ask):
    with app.connection() as broker, broker.SimpleQueue("celery") as queue:
        queue.put("first")
        queue.put("second")
        sqlite_queue.prepare_queue()

        assert queue.get_nowait().payload == "first"
        assert ask("SELECT count(*) FROM kombu_message") == 1
        assert queue.get_nowait().payload == "second"
