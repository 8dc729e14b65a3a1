import textwrap

import pytest

from tests.knowledge.capture.transcripts.builders import of_kind, read, said

EXPORT = """\
> The tests fail

✻ Thinking…

  Private thoughts.

● Bash(npm test)
  ⎿ \xa0Error: FAIL a.test.js
       ● adds
     … +3 lines (ctrl+r to expand)

● Update Todos
  ⎿ \xa0☐ Fix the sum

● The sign is wrong.

  Read 1 file (ctrl+o to expand)
"""
OLD_DIFF = """Updated a.js with 1 addition and 1 removal
       9    // Sum
      10 -  a - b
      10 +  a + b"""
NEW_DIFF = """Added 1 line, removed 1 line
       9  // Sum
      10 -a - b
      10 +a + b"""


def edit_shown_as(result):
    return of_kind(read(f"❯ Fix it\n\n⏺ Update(a.js)\n  ⎿  {result}\n"), "edit")[0]


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_fragment_without_its_banner_is_read_without_its_noise(indent):
    conversation = read(textwrap.indent(EXPORT, indent))

    assert conversation.format == "claude-export"
    assert said(conversation) == [
        ("prompt", "The tests fail"),
        ("command", "npm test"),
        ("reply", "The sign is wrong."),
    ]


def test_a_failed_command_keeps_its_output():
    (command,) = of_kind(read(EXPORT), "command")

    assert (command.outcome, command.output) == ("failed", "FAIL a.test.js\n  ● adds\n… +3 lines")


@pytest.mark.parametrize("listing", [OLD_DIFF, NEW_DIFF])
def test_a_numbered_listing_becomes_a_diff(listing):
    edit = edit_shown_as(listing)

    assert (edit.path, edit.line, edit.outcome) == ("a.js", 10, "ok")
    assert edit.text == "@@ -9,2 +9,2 @@\n // Sum\n-a - b\n+a + b"


def test_a_wrapped_row_of_a_diff_is_rejoined():
    edit = edit_shown_as("Added 1 line\n      10 +const total = first + second + thi\n         +rd")

    assert edit.text.endswith("\n+const total = first + second + third")


def test_a_rejected_edit_is_marked():
    assert edit_shown_as("User rejected update to a.js").outcome == "rejected"


def test_wrapped_prose_is_rejoined_and_a_list_is_not():
    sentence = " ".join(["the cache key ignores the locale, so pages mix"] * 8)
    wrapped = textwrap.fill(sentence, 70, initial_indent="● ", subsequent_indent="  ")

    conversation = read(f"> Why?\n\n{wrapped}\n  - one\n  - two\n")

    assert said(conversation)[1] == ("reply", f"{sentence}\n- one\n- two")
