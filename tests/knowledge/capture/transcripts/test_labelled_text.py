import pytest

from tests.knowledge.capture.transcripts.builders import read, said


@pytest.mark.parametrize(
    ("user", "assistant"),
    [
        ("User: ", "Assistant: "),
        ("HUMAN: ", "ai: "),
        ("**User:** ", "**Assistant:** "),
        ("**User**: ", "**Claude**: "),
        ("**User**\n\n", "**Cursor**\n\n"),
        ("## User\n", "### 🤖 Assistant:\n"),
        ("[10:02] User: ", "[10:03] Assistant: "),
        ("You said:\n", "ChatGPT said:\n"),
    ],
)
def test_labels_are_read_however_they_are_written(user, assistant):
    conversation = read(f"# Notes\n\n{user}Why?\n\n{assistant}Because.\n")

    assert conversation.format == "labelled-text"
    assert said(conversation) == [("prompt", "Why?"), ("reply", "Because.")]


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nUser: root\n```",
        "db:\n  user: root",
        "user: root",
        "## User accounts",
        "User-Agent: x",
    ],
)
def test_pasted_text_that_resembles_a_label_is_none(pasted):
    conversation = read(f"User: Why?\nAssistant: See\n{pasted}")

    assert said(conversation) == [("prompt", "Why?"), ("reply", f"See\n{pasted}")]


def test_an_unclosed_fence_does_not_swallow_the_reply():
    assert said(read("User: Why?\n```\nboom\nAssistant: Because."))[1] == ("reply", "Because.")


def test_words_before_the_first_label_are_kept():
    conversation = read("The build fails on main.\n\nUser: Why?\nAssistant: Because.")

    assert said(conversation)[0] == ("prompt", "The build fails on main.")
