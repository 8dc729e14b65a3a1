"""How often search has the right doc in its top three.

    python bench/search_quality.py FOLDER [MORE_QUERIES.json ...]

FOLDER holds `solutions/` and `queries.json`: a list of `query`, `doc` (relative to `solutions/`)
and `kind`. This adds a project, so point HARDWON_DATA or DATABASE_URL at a scratch database.
"""

import argparse
import json
import os
from collections import defaultdict
from pathlib import Path
from statistics import mean

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hardwon.settings")
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import override_settings  # noqa: E402

from core.projects.models import Project  # noqa: E402
from core.search.embedding import embed_pending, meaning_status  # noqa: E402
from core.search.indexing import sync_index  # noqa: E402
from core.search.query import search  # noqa: E402
from knowledge.library.models import Library  # noqa: E402


def indexed_project(folder: Path) -> Project:
    call_command("migrate", verbosity=0)
    project, _ = Project.objects.update_or_create(
        slug="search-quality", defaults={"name": "Search quality", "folder": str(folder.resolve())}
    )
    Library.objects.get_or_create(project=project, solutions_dir="solutions")
    sync_index(project)
    embed_pending(seconds=float("inf"))
    status = meaning_status(project)
    print(f"{connection.vendor}: {status.total} docs, {status.embedded} with vectors")
    return project


def reciprocal_rank(project: Project, query: str, doc: str) -> float:
    paths = [hit.path.removeprefix("solutions/") for hit in search(project, query)]
    return 1 / (paths.index(doc) + 1) if doc in paths else 0


def report(project: Project, queries: list[dict[str, str]], label: str) -> None:
    ranks: dict[str, list[float]] = defaultdict(list)
    for each in queries:
        rank = reciprocal_rank(project, each["query"], each["doc"])
        ranks["all"].append(rank)
        ranks[each["kind"]].append(rank)
    for kind, found in ranks.items():
        top_three = sum(rank >= 1 / 3 for rank in found)
        print(f"  {label:18} {kind:11} top three {top_three}/{len(found)}  MRR {mean(found):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("more_queries", type=Path, nargs="*")
    arguments = parser.parse_args()
    project = indexed_project(arguments.folder)
    for file in [arguments.folder / "queries.json", *arguments.more_queries]:
        queries = json.loads(file.read_text())
        print(file.name)
        report(project, queries, "words and meaning")
        with override_settings(SEARCH_BY_MEANING=False):
            report(project, queries, "words alone")


if __name__ == "__main__":
    main()
