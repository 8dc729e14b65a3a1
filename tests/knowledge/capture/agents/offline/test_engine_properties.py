from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from knowledge.capture.agents.contract import NothingSolved, PreventionBrief
from knowledge.capture.transcripts.conversation import Entry
from knowledge.capture.transcripts.excerpt import select_excerpt
from tests.knowledge.capture.agents.offline.talks import CAUSE, DIFF, ENGINE, ERROR, solved, talk

PIECES = [
    *(ERROR, CAUSE, DIFF, "pytest", "1 failed", "4 passed", "rm a/b", "still fails", "that worked"),
    *(
        "yes",
        "```",
        "- Added a guard:",
        "# Fix: x\n## Context",
        "Fixed it by waiting.",
        "/undo",
        "+",
        "",
    ),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=3).map("\n".join)
entries = st.builds(
    Entry, text=texts, output=texts, path=st.sampled_from(["", "a.py", "test_a.py"])
)


@given(st.lists(entries, max_size=6), st.integers(0, 5), st.lists(entries, max_size=6), texts)
def test_any_conversation_gives_a_sourced_doc_or_a_reason(before, known, after, hint):
    excerpt = select_excerpt(talk(*before, *solved()[:known], *after), hint)

    with suppress(NothingSolved):
        solution, analysis = ENGINE.extract(excerpt, hint), ENGINE.analyze(excerpt, hint)
        ids = {entry.id for entry in excerpt.entries()}
        assert 0 < len(analysis.title) <= 90
        assert ENGINE.prevent(PreventionBrief.of(analysis, solution), hint).checklist
        for section in (analysis.context, solution.problem, solution.root_cause, solution.fix):
            assert section.markdown
            assert section.sources
            assert set(section.sources) <= ids
