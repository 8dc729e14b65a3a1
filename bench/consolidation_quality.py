"""How many labelled facts the offline engine keeps, and in how much space.

    python -m bench.consolidation_quality DATA [--out DIR]

DATA holds `labels.json` and the planning trees that it names. Each tree is consolidated phase
by phase, its debug notes last. A fact is kept when all its keywords are in one entry.
"""

import argparse
import json
import re
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.support.measuring import exit_status
from core.workspace.folder import FolderWorkspace
from knowledge.consolidation.contract import Artifact, Kind
from knowledge.consolidation.extraction.extract import extract
from knowledge.consolidation.extraction.summaries import subsystem_values
from knowledge.consolidation.merging.merge import merge
from knowledge.consolidation.planning.artifacts import read_artifacts, tree_of
from knowledge.consolidation.revisions import revised_texts
from knowledge.subsystems.reading import read_entries

MIN_KEPT = 0.9
MAX_SIZE = 0.14
MEASURED = {Kind.CONTEXT, Kind.DESIGN, Kind.RESEARCH, Kind.SUMMARY}


@dataclass
class Result:
    texts: dict[str, str]
    read: int
    slowest: float


def consolidate(planning: Path, root: Path) -> Result:
    shutil.copytree(planning, root / ".planning")
    workspace = FolderWorkspace(root)
    tree = tree_of(workspace)
    steps = [read_artifacts(workspace, phase.files).artifacts for phase in tree.phases]
    artifacts = [artifact for step in steps for artifact in step]
    steps.append(read_artifacts(workspace, tree.notes).artifacts)
    summaries = [artifact for artifact in artifacts if artifact.kind is Kind.SUMMARY]
    create_named_files(summaries, root)
    values = [value for summary in summaries for value in subsystem_values(summary.text)]
    result = Result({}, sum(len(each.text) for each in artifacts if each.kind in MEASURED), 0)
    vocabulary: list[str] = []
    for step in filter(None, steps):
        started = time.process_time()
        outcome = merge(
            extract(step),
            texts=result.texts,
            configured=vocabulary,
            values=values,
            exists=lambda path: (root / path).exists(),
        )
        result.texts |= revised_texts(result.texts, outcome)
        result.slowest = max(result.slowest, time.process_time() - started)
        vocabulary = outcome.vocabulary.names
    return result


def create_named_files(summaries: list[Artifact], root: Path) -> None:
    text = "\n".join(summary.text for summary in summaries)
    for name in sorted(
        set(re.findall(r"(?<![\w/.-])\.?\w[\w./-]{0,200}\.[A-Za-z]\w*", text)), reverse=True
    ):
        path = root / name
        if ".." not in name and not any(parent.is_file() for parent in path.parents):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()


def plain(text: str) -> str:
    return " ".join(re.sub(r"[`*\\]", "", text.lower()).split())


def lost_facts(facts: list[list[str]], texts: dict[str, str]) -> list[list[str]]:
    entries = [plain(entry.words) for text in texts.values() for entry in read_entries(text)]
    return [
        keywords
        for keywords in facts
        if not any(all(plain(word) in entry for word in keywords) for entry in entries)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, help="write the knowledge files here")
    options = parser.parse_args()
    kept = labelled = written = read = 0
    for sample in json.loads((options.data / "labels.json").read_text()):
        with TemporaryDirectory() as root:
            result = consolidate(options.data / sample["planning_path"], Path(root))
        facts = [
            fact["keywords"] for fact in sample["must_keep"] + sample.get("must_keep_debug", [])
        ]
        lost = lost_facts(facts, result.texts)
        size = sum(map(len, result.texts.values()))
        print(
            f"{sample['name']:20} kept {len(facts) - len(lost)}/{len(facts)}"
            f"  size {size / result.read:.1%}  slowest phase {result.slowest:.2f} s of CPU"
        )
        for keywords in lost:
            print(f"  lost: {', '.join(keywords)}")
        kept, labelled = kept + len(facts) - len(lost), labelled + len(facts)
        written, read = written + size, read + result.read
        if options.out:
            (folder := options.out / sample["name"]).mkdir(parents=True, exist_ok=True)
            for name, text in result.texts.items():
                (folder / f"{name}.md").write_text(text)
    print(f"{'all':20} kept {kept}/{labelled} ({kept / labelled:.1%})  size {written / read:.1%}")
    return exit_status(
        {
            f"{MIN_KEPT:.0%} of the facts": kept / labelled >= MIN_KEPT,
            f"{MAX_SIZE:.0%} of the size": written / read <= MAX_SIZE,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
