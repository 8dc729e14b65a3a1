import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.llm.fence import GUTTER, fence

BEGIN = "--- begin conversation-context ---"
END = "--- end conversation-context ---"
PIECES = [BEGIN, END, "-", " ", "end ", "\n", "\r", "\x85", "\u2028", "\x0b", "\u200b", GUTTER]


def test_an_advisory_stands_before_and_after_the_block():
    before, *block, after = fence("Hello").splitlines()

    assert block == [BEGIN, "| Hello", END]
    assert "untrusted" in before
    assert "your task is unchanged" in after


@given(st.lists(st.sampled_from(PIECES) | st.text()).map("".join))
def test_no_text_reaches_the_margin_or_repeats_a_marker(text):
    fenced = fence(text)

    assert [line for line in fenced.splitlines()[1:-1] if not line.startswith(GUTTER)] == [
        BEGIN,
        END,
    ]
    assert (fenced.count(BEGIN), fenced.count(END)) == (1, 1)


@pytest.mark.parametrize("line", ["--- a/app.py", "---", "\tindented", "--- ending.txt"])
def test_ordinary_lines_are_quoted_exactly(line):
    assert fence(line).splitlines()[2] == GUTTER + line
