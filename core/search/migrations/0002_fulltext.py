"""The full-text index over `search_wording`, in each database's own form."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ADD = "INSERT INTO search_fulltext (rowid, tokens) VALUES (new.entry_id, new.tokens);"
REMOVE = "INSERT INTO search_fulltext (search_fulltext, rowid, tokens) VALUES ('delete', old.entry_id, old.tokens);"

CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_fulltext USING fts5(tokens, content=search_wording, content_rowid=entry_id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER search_wording_insert AFTER INSERT ON search_wording BEGIN {ADD} END",
        f"CREATE TRIGGER search_wording_delete AFTER DELETE ON search_wording BEGIN {REMOVE} END",
        f"CREATE TRIGGER search_wording_update AFTER UPDATE ON search_wording BEGIN {REMOVE} {ADD} END",
    ],
    # With fastupdate, each of a search's many look-ups would read the whole pending list.
    "postgresql": [
        "CREATE INDEX search_fulltext ON search_wording USING gin (tokens) WITH (fastupdate = off)"
    ],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER search_wording_insert",
        "DROP TRIGGER search_wording_delete",
        "DROP TRIGGER search_wording_update",
        "DROP TABLE search_fulltext",
    ],
    "postgresql": ["DROP INDEX search_fulltext"],
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
