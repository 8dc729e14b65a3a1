import json

from tests.knowledge.capture.transcripts.builders import jsonl, of_kind, read, said

PATCH = """*** Begin Patch
*** Update File: /app/a.py
@@
-old
+new
*** Add File: b.py
+first
*** Delete File: c.py
*** End Patch"""


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def call(call_id, name, **arguments):
    return item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def output(call_id, text):
    return item("function_call_output", call_id=call_id, output=text)


def rollout(*records):
    meta = {"type": "session_meta", "payload": {"cwd": "/app"}}
    return read(jsonl(meta, message("user", "Fix it"), *records))


def patched(*records):
    patch = item("custom_tool_call", call_id="p", name="apply_patch", input=PATCH)
    return of_kind(rollout(patch, *records), "edit")


def test_injected_and_repeated_messages_are_dropped():
    conversation = rollout(
        event("user_message", message="Fix it"),
        message("developer", "Rules"),
        message("user", "<environment_context>zsh</environment_context>"),
        message("assistant", "Done"),
    )

    assert said(conversation) == [("prompt", "Fix it"), ("reply", "Done")]


def test_a_slow_command_is_joined_with_its_later_output():
    conversation = rollout(
        call("a", "exec_command", cmd="make test"),
        output("a", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\nbuilding"),
        call("b", "write_stdin", session_id=7),
        output("b", "Chunk ID: 2\nProcess exited with code 1\nOutput:\nFAIL"),
    )

    (_, command) = conversation.entries()
    assert (command.output, command.outcome) == ("building\nFAIL", "failed")


def test_a_command_given_as_arguments_loses_its_shell():
    conversation = rollout(call("a", "shell", command=["bash", "-lc", "make test"]))

    assert said(conversation)[1] == ("command", "make test")


def test_a_patch_is_one_edit_for_each_file():
    edits = patched(output("p", '{"output": "Success.", "metadata": {"exit_code": 0}}'))

    assert [(edit.path, edit.text, edit.outcome) for edit in edits] == [
        ("a.py", "@@\n-old\n+new", "ok"),
        ("b.py", "@@ -0,0 +1,1 @@\n+first", "ok"),
        ("c.py", "@@ file deleted @@", "ok"),
    ]


def test_a_patch_that_did_not_apply_has_failed():
    edits = patched(output("p", "apply_patch verification failed: no such lines"))

    assert {edit.outcome for edit in edits} == {"failed"}


def test_an_applied_patch_takes_its_line_from_the_event():
    changes = {"/app/a.py": {"unified_diff": "@@ -4,2 +4,2 @@\n same\n-old\n+new\n"}}

    assert patched(event("patch_apply_end", call_id="p", changes=changes))[0].line == 5
