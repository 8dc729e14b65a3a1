"""How often recall gives the right doc, and how often it is silent when nothing fits.

    python bench/recall_quality.py FOLDER

FOLDER is as for search_quality.py, and so is the need for a scratch database. The unrelated
prompts are model-written, and were fixed before any threshold was chosen.
"""

import argparse
import json
from pathlib import Path

from django.test import override_settings
from search_quality import indexed_project  # Sets Django up.

from core.projects.models import Project
from hardwon.recall.recalling import recall

UNRELATED = Path(__file__).with_name("unrelated_prompts.json")


def recalled(project: Project, text: str) -> list[str]:
    return [each.path.removeprefix("solutions/") for each in recall(project, text=text).results]


def report(project: Project, queries: list[dict[str, str]], label: str) -> None:
    packs = [(each["doc"], recalled(project, each["query"])) for each in queries]
    prompts = [each["prompt"] for each in json.loads(UNRELATED.read_text())]
    answered = [prompt for prompt in prompts if recalled(project, prompt)]
    print(
        f"{label}: right doc {sum(doc in pack for doc, pack in packs)}/{len(packs)}"
        f" (first {sum(pack[:1] == [doc] for doc, pack in packs)},"
        f" only others {sum(bool(pack) and doc not in pack for doc, pack in packs)}),"
        f" silent {len(prompts) - len(answered)}/{len(prompts)}"
    )
    for prompt in answered:
        print(f"  not silent: {prompt}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    project = indexed_project(folder)
    queries = json.loads((folder / "queries.json").read_text())
    report(project, queries, "words and meaning")
    with override_settings(SEARCH_BY_MEANING=False):
        report(project, queries, "words alone")


if __name__ == "__main__":
    main()
