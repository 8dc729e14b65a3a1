import pytest

from knowledge.capture.advisors.doc import read_fix
from tests.knowledge.capture.advisors.docs import block, diff, doc_with

CHANGE = diff("app/api.py", "--- a/app/api.py", "+++ b/app/api.py", " kept", "-old", "+new")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_diff_is_read_with_its_file_and_its_changes(newline):
    markdown = f"## Fix\n\n{CHANGE}".replace("\n", newline)

    [snippet] = read_fix(doc_with(markdown=markdown)).snippets

    assert (snippet.path, snippet.language) == ("app/api.py", "py")
    assert (snippet.added, snippet.removed, snippet.result) == (["new"], ["old"], ["kept", "new"])


def test_code_outside_the_fix_is_left_alone():
    markdown = f"## Problem\n\n{CHANGE}\n## Fix\n\nRestart.\n\n## Prevention\n\n{CHANGE}"

    assert read_fix(doc_with(markdown=markdown)).snippets == []


def test_the_fix_runs_on_past_subheadings_and_comments_like_headings():
    fix = f"{block('bash', '## Prevention', 'make')}\n### Second step\n\n{CHANGE}"

    assert len(read_fix(doc_with(fix)).snippets) == 2


def test_a_path_belongs_only_to_the_block_that_it_introduces():
    first, second = read_fix(doc_with(f"{CHANGE}\n{block('bash', 'make')}")).snippets

    assert (first.path, second.path) == ("app/api.py", "")


@pytest.mark.parametrize(
    "fix",
    [
        block("text", "verify=False"),
        block("python", "# Wrong:", "verify=False"),
        "**Before:**\n\n" + block("python", "verify=False"),
        diff("README.md", "+Never pass verify=False."),
    ],
)
def test_output_counterexamples_and_prose_are_not_the_fixs_code(fix):
    assert read_fix(doc_with(fix)).snippets == []
