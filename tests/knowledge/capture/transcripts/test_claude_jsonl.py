import pytest

from tests.knowledge.capture.transcripts.builders import jsonl, of_kind, read, said

EDIT = {"file_path": "/app/src/a.py", "old_string": "x = 1", "new_string": "x = 2"}


def user(content, **fields):
    return {"type": "user", "cwd": "/app", "message": {"content": content}, **fields}


def assistant(*blocks, **fields):
    return {"type": "assistant", "cwd": "/app", "message": {"content": list(blocks)}, **fields}


def call(call_id, name, **arguments):
    return assistant({"type": "tool_use", "id": call_id, "name": name, "input": arguments})


def result(call_id, text, *, failed=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
    return user([block], **fields)


def session(*records):
    return read(jsonl(user("Fix it"), *records))


def test_parallel_calls_are_paired_with_their_results_by_id():
    conversation = session(
        call("a", "Bash", command="make"),
        call("b", "Bash", command="ls"),
        result("b", "Makefile"),
        result("a", "Exit code 2\nno rule", failed=True),
    )

    assert [(c.text, c.outcome, c.output) for c in of_kind(conversation, "command")] == [
        ("make", "failed", "Exit code 2\nno rule"),
        ("ls", "ok", "Makefile"),
    ]


def test_a_result_written_before_its_call_still_finds_it():
    conversation = session(result("e", "Updated"), call("e", "Edit", **EDIT))

    assert of_kind(conversation, "edit")[0].outcome == "ok"


@pytest.mark.parametrize(
    "noise",
    [
        user("Skill text", isMeta=True),
        user("A digest", isCompactSummary=True),
        user("Search the repo", isSidechain=True),
        user("<system-reminder>Be brief</system-reminder>"),
        user("<local-command-stdout>Done</local-command-stdout>"),
        user("<command-name>/model</command-name><command-args>opus</command-args>"),
        user([{"type": "text", "text": "[Request interrupted by user]"}]),
        assistant({"type": "thinking", "thinking": "Hmm"}),
        call("t", "TodoWrite", todos=[]),
        {"type": "file-history-snapshot"},
    ],
)
def test_harness_noise_is_dropped(noise):
    conversation = session(noise)

    assert (said(conversation), conversation.warnings) == ([("prompt", "Fix it")], [])


def test_the_arguments_of_a_slash_command_are_a_prompt():
    typed = (
        "<command-message>debug</command-message>\n"
        "<command-name>/debug</command-name>\n<command-args>slow login</command-args>"
    )

    assert said(session(user(typed)))[1] == ("prompt", "/debug slow login")


def test_words_typed_with_a_rejection_start_a_turn():
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nKeep x"

    conversation = session(call("e", "Edit", **EDIT), result("e", refusal, failed=True))

    assert of_kind(conversation, "edit")[0].outcome == "rejected"
    assert conversation.turns[1].entries[0].text == "Keep x"


def test_words_queued_while_the_agent_works_count_once():
    conversation = session(
        {"type": "queue-operation", "operation": "enqueue", "content": "Only on CI"},
        {"type": "queue-operation", "operation": "remove"},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Only on CI"}},
    )

    assert said(conversation) == [("prompt", "Fix it"), ("prompt", "Only on CI")]


def test_an_edit_has_a_relative_path_and_its_first_changed_line():
    patch = [{"oldStart": 7, "newStart": 7, "lines": [" # x", "-x = 1", "+x = 2"]}]

    conversation = session(
        call("e", "Edit", **EDIT), result("e", "Updated", toolUseResult={"structuredPatch": patch})
    )

    (edit,) = of_kind(conversation, "edit")
    assert (edit.path, edit.line, edit.outcome) == ("src/a.py", 8, "ok")
    assert edit.text == "@@ -7,2 +7,2 @@\n # x\n-x = 1\n+x = 2"


def test_several_replacements_in_one_call_are_one_edit():
    changes = [{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "d"}]

    conversation = session(call("e", "MultiEdit", file_path="/app/a.py", edits=changes))

    assert said(conversation)[1] == ("edit", "@@\n-a\n+b\n@@\n-c\n+d")


def test_a_subagents_edit_is_kept():
    progress = {"type": "progress", "data": {"message": call("e", "Edit", **EDIT)}}

    assert said(session(progress))[1] == ("edit", "@@\n-x = 1\n+x = 2")


def test_a_command_that_the_user_ran_is_a_command():
    conversation = session(
        user("<bash-input>make</bash-input>"), user("<bash-stdout>built</bash-stdout>")
    )

    assert [(c.text, c.output) for c in of_kind(conversation, "command")] == [("make", "built")]


def test_a_repeated_record_counts_once():
    assert len(session(user("Again", uuid="1"), user("Again", uuid="1")).turns) == 2


def test_a_long_tool_output_is_cut_between_words():
    conversation = session(call("r", "Read", file_path="/app/a.py"), result("r", "word " * 9000))

    (tool,) = of_kind(conversation, "tool")
    assert tool.text == "Read a.py"
    assert tool.output.endswith("word …")
    assert len(tool.output) < 2000


def test_a_cut_off_line_and_unknown_kinds_give_one_warning():
    text = jsonl(user("Fix it"), {"type": "hologram"}, {"type": "hologram"}) + '{"type": "us'

    assert read(text).warnings == [
        "Passed over 1 line cut off or not valid JSON and 2 records of an unknown kind (hologram)."
    ]
