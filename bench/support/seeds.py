"""Large databases, built once on SQLite and then copied, also into Postgres."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from filelock import FileLock

from bench.support.keeping import kept_folder

# Each row says how to drop one, and how to make it again.
_POSTGRES_INDEXES_AND_KEYS = """
    SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
    FROM pg_index WHERE NOT indisunique AND indrelid::regclass::text = ANY(%(tables)s)
    UNION ALL
    SELECT 'ALTER TABLE ' || conrelid::regclass || ' DROP CONSTRAINT ' || quote_ident(conname),
           'ALTER TABLE ' || conrelid::regclass || ' ADD CONSTRAINT ' || quote_ident(conname)
           || ' ' || pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid::regclass::text = ANY(%(tables)s)
"""


def seed(name: str, build: Callable[[], None]) -> None:
    """Fills the empty database as `build` does, by a copy if it has been built before."""
    saved, started = kept_folder() / f"{name}.db", time.perf_counter()
    with FileLock(saved.with_suffix(".lock")):  # Another process may be building it.
        if not (is_saved := saved.exists()):
            call_command("migrate", verbosity=0)
            build()
            if connection.vendor == "sqlite":
                _save(saved)
    if is_saved:
        _restore(saved)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have by now.
    print(f"{'Copied' if is_saved else 'Built'} {name} in {time.perf_counter() - started:.0f} s")


def _save(saved: Path) -> None:
    draft = saved.with_suffix(".draft")
    with closing(sqlite3.connect(draft)) as copy:
        connection.connection.backup(copy)
    draft.replace(saved)


def _restore(saved: Path) -> None:
    with closing(sqlite3.connect(saved)) as source:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            source.backup(connection.connection)
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            call_command("migrate", verbosity=0)
            _copy_into_postgres(source)


@transaction.atomic
def _copy_into_postgres(source: sqlite3.Connection) -> None:
    models = [each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy]
    tables, quote = [each._meta.db_table for each in models], connection.ops.quote_name
    with connection.cursor() as cursor, _without_indexes_and_keys(tables):
        cursor.execute(f"TRUNCATE {', '.join(map(quote, tables))}")
        for model, table in zip(models, map(quote, tables), strict=True):
            columns = ", ".join(quote(field.column) for field in model._meta.concrete_fields)
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in source.execute(f"SELECT {columns} FROM {table}"):
                    copy.write_row(row)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


@contextmanager
def _without_indexes_and_keys(tables: list[str]) -> Iterator[None]:
    """Making them afterwards is several times faster than keeping them up row by row."""
    with connection.cursor() as cursor:
        cursor.execute(_POSTGRES_INDEXES_AND_KEYS, {"tables": tables})
        statements = cursor.fetchall()
        for drop, _ in statements:
            cursor.execute(drop)
        yield
        for _, create in statements:
            cursor.execute(create)
