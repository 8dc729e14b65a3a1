import errno
import sqlite3
from contextlib import closing

import psycopg
import pytest
from django.db import OperationalError, connection
from psycopg_pool import PoolTimeout

from core.outages import DATABASE_AWAY, DISK_FULL, outage_behind

ROOT = "/api/v1/projects/shop/"


def wrapped(cause):
    error = OperationalError(str(cause))
    error.__cause__ = cause
    return error


def sqlite_error(*statements):
    with closing(sqlite3.connect(":memory:")) as database:
        with pytest.raises(sqlite3.OperationalError) as raised:
            database.executescript(";".join(statements))
        return wrapped(raised.value)


def full_database():
    return sqlite_error("PRAGMA max_page_count = 1", "CREATE TABLE one (two)")


def failing(error, *, on):
    def execute_or_fail(execute, sql, *rest):
        if sql.startswith(on):
            raise error
        return execute(sql, *rest)

    return connection.execute_wrapper(execute_or_fail)


@pytest.mark.parametrize(
    ("error", "outage"),
    [
        (full_database(), DISK_FULL),
        (wrapped(psycopg.errors.DiskFull()), DISK_FULL),
        (OSError(errno.ENOSPC, "full"), DISK_FULL),
        (wrapped(psycopg.errors.AdminShutdown()), DATABASE_AWAY),
        (wrapped(PoolTimeout()), DATABASE_AWAY),
        (sqlite_error("SELECT * FROM nowhere"), None),
        (wrapped(psycopg.errors.ProgramLimitExceeded()), None),
        (OSError(errno.EACCES, "denied"), None),
    ],
)
def test_an_outage_is_told_from_a_bug(error, outage):
    assert outage_behind(error) == outage


@pytest.mark.django_db(transaction=True)
def test_a_full_disk_refuses_a_write_and_still_allows_a_read(api):
    client = api("contributor")
    with failing(full_database(), on=("INSERT", "UPDATE")):
        write = client.post(f"{ROOT}errors/", {"message": "KeyError: 'x'"})
        read = client.get(f"{ROOT}scores/")

    assert (write.status_code, write["Retry-After"], read.status_code) == (507, "60", 200)
    assert "disk is full" in write.json()["detail"]


def test_a_page_says_that_the_database_is_away_though_its_session_cannot_be_read(signed_in):
    client = signed_in("viewer")
    client.raise_request_exception = False
    with failing(wrapped(PoolTimeout()), on="SELECT"):
        page = client.get("/")

    assert (page.status_code, page["Retry-After"]) == (503, "5")
    assert "<h1>The database cannot be reached</h1>" in page.text
