import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from knowledge.capture.transcripts import diffs
from knowledge.capture.transcripts.conversation import UnreadableTranscript
from knowledge.capture.transcripts.reading import read_transcript

LINES = [
    *("", "```", "```diff", "---", "+ a", "some plain words", "User: a", "Assistant: b\x00"),
    *("#### a  ", "#### /run x  ", "> Applied edit to a.py  ", "a.py", "<<<<<<< SEARCH"),
    *("=======", ">>>>>>> REPLACE", "# aider chat started at 1", "> a", "● Update(a)", "● "),
    *("● Bash(a)", "  ⎿  Wrote 1", "  ⎿", "      1 +a", "_**User**_", "_**Agent**_", "_****_"),
    *("Tool use: **Edit**", '<tool-use a data-tool-name="Bash">', "</tool-use>", "`ls`"),
]
KEYS = ["type", "role", "content", "message", "payload", "name", "input", "text", "id", "output"]
WORDS = ["user", "assistant", "tool_use", "tool_result", "Edit", "Bash", "message", "\ud800\x00a"]

values = st.recursive(
    st.sampled_from([*WORDS, None, 1, True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)
records = st.fixed_dictionaries(
    {"type": st.sampled_from(["user", "assistant", "response_item"])},
    optional={
        "message": st.fixed_dictionaries({"content": values}),
        "payload": values,
        "content": values,
    },
)
transcripts = st.one_of(
    st.binary(),
    st.lists(st.sampled_from(LINES), min_size=5).map("\n".join).map(str.encode),
    st.lists(records.map(json.dumps), max_size=5).map("\n".join).map(str.encode),
)
files = st.lists(st.sampled_from("abcd"), max_size=25)


@given(transcripts)
def test_any_input_is_refused_or_read_into_numbered_turns_that_can_be_stored(data):
    with suppress(UnreadableTranscript):
        conversation = read_transcript(data)

        ids = [entry.id for entry in conversation.entries()]
        assert ids == list(range(1, len(ids) + 1))
        assert [t.number for t in conversation.turns] == [*range(1, len(conversation.turns) + 1)]
        assert all(turn.entries[0].kind == "prompt" for turn in conversation.turns[1:])
        assert b"\\u0000" not in conversation.model_dump_json().encode()


@given(files, files)
def test_applying_a_diff_to_the_old_text_gives_the_new(old, new):
    rebuilt, position = [], 0
    for row in diffs.replacement("\n".join(old), "\n".join(new), first_line=1).splitlines():
        if row.startswith("@@"):
            start = int(row[4:].partition(",")[0]) - 1
            rebuilt, position = rebuilt + old[position:start], start
        else:
            rebuilt += [] if row[0] == "-" else [row[1:]]
            position += row[0] != "+"

    assert rebuilt + old[position:] == new
