"""The benchmark's own view into an installation's database, past the code under test."""

import sqlite3
from contextlib import closing
from typing import Any

import psycopg

from bench.faults.embedded import Embedded
from bench.faults.team import Team

Site = Team | Embedded
DATABASE_AWAY = (psycopg.OperationalError, sqlite3.OperationalError)


def query(site: Site, sql: str) -> list[tuple[Any, ...]]:
    """On a new connection, as the last one may have been killed."""
    with closing(site.connect()) as database:
        cursor = database.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []
