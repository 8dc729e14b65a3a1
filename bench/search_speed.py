"""How long a search takes in a large library.

    python bench/search_speed.py FOLDER [--docs 10000]

FOLDER is as for search_quality.py. Each doc is a sample's frontmatter and as many paragraphs as
it has, drawn from all the samples. Queries go through the real model, but the docs' vectors are
random: they cost the same to search, and real ones would take hours to make.
This adds a project, so point HARDWON_DATA or DATABASE_URL at a scratch database.
"""

import argparse
import json
import os
import random
import time
from pathlib import Path

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hardwon.settings")
django.setup()

from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402

from core.projects.models import Access, Project  # noqa: E402
from core.projects.tokens import issue_token  # noqa: E402
from core.search import embedder  # noqa: E402
from core.search.indexing import sync_index  # noqa: E402
from core.search.models import Embedding  # noqa: E402
from core.search.passages import passages  # noqa: E402
from core.search.vectors import pack  # noqa: E402


def write_library(samples: Path, workspace: Path, count: int) -> None:
    chance = random.Random(1)
    docs = [file.read_text().split("\n\n") for file in sorted(samples.rglob("*.md"))]
    paragraphs = [paragraph for doc in docs for paragraph in doc[1:]]
    for number in range(count):
        top, *rest = chance.choice(docs)
        file = workspace / f"docs/solutions/category-{number % 12}/doc-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n\n".join([top, *chance.sample(paragraphs, len(rest))]))


def add_random_vectors(project: Project) -> None:
    chance = np.random.default_rng(1)
    rows = []
    for entry in project.entries.filter(embedding=None).iterator():
        shape = (2 + len(passages(entry.title, entry.body)), embedder.DIMENSIONS)
        vectors = chance.normal(size=shape).astype(np.float32) / embedder.DIMENSIONS**0.5
        rows.append(
            Embedding(
                entry=entry,
                project=project,
                model=embedder.MODEL_ID,
                is_complete=True,
                gist=pack(vectors[0]),
                passages=pack(vectors[1:]),
            )
        )
    Embedding.objects.bulk_create(rows, batch_size=500)


def large_project(samples: Path, count: int) -> Project:
    call_command("migrate", verbosity=0)
    workspace = settings.DATA_DIR / f"search-speed-{count}"
    if not workspace.exists():
        write_library(samples, workspace, count)
    project, _ = Project.objects.get_or_create(slug=workspace.name, folder=str(workspace))
    for step in ("index", "check with nothing changed"):
        start, cpu = time.perf_counter(), time.process_time()
        sync_index(project)
        print(f"{step}: {time.perf_counter() - start:.2f} s, {time.process_time() - cpu:.2f} s CPU")
    add_random_vectors(project)
    return project


def time_requests(project: Project, workloads: dict[str, list[str]]) -> None:
    token = issue_token(project=project, name="benchmark", access=Access.VIEWER)
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})

    def milliseconds(query: str) -> float:
        start = time.perf_counter()
        response = client.get(f"/api/v1/projects/{project.slug}/search/", {"q": query})
        assert response.status_code == 200, response.content
        return 1000 * (time.perf_counter() - start)

    print(f"first search, which loads the model and the vectors: {milliseconds('first'):.0f} ms")
    for name, queries in workloads.items():
        median, slow = np.percentile([milliseconds(query) for query in queries * 3], [50, 95])
        print(f"{name}: median {median:.0f} ms, p95 {slow:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--docs", type=int, default=10_000)
    arguments = parser.parse_args()
    queries = [
        each["query"] for each in json.loads((arguments.folder / "queries.json").read_text())
    ]
    if not embedder.is_downloaded():
        embedder.download()
    project = large_project(arguments.folder / "solutions", arguments.docs)
    print(f"{connection.vendor}, {project.entries.count()} docs, load {os.getloadavg()[0]:.1f}")
    workloads = {
        "sample queries": queries,
        "half-typed": [query[:length] for query in queries[::2] for length in (3, 18)],
        "long pastes": ["\n".join(queries[start : start + 20]) for start in range(20)],
    }
    time_requests(project, workloads)


if __name__ == "__main__":
    main()
