import json

import pytest

from tests.knowledge.capture.transcripts.builders import jsonl, of_kind, read, said

MESSAGES = [
    {"role": "system", "content": "Be brief"},
    {"role": "user", "content": "Why?"},
    {"role": "assistant", "content": [{"type": "text", "text": "Because."}]},
]
OPENAI = [
    {
        "role": "assistant",
        "tool_calls": [{"id": "1", "function": {"name": "bash", "arguments": '{"cmd": "ls"}'}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": "a.py"},
]
ANTHROPIC = [
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "1", "name": "bash", "input": {"command": "ls"}}],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "a.py"}]},
]


@pytest.mark.parametrize(
    "text", [json.dumps(MESSAGES), json.dumps({"messages": MESSAGES}, indent=2), jsonl(*MESSAGES)]
)
def test_a_list_an_object_and_lines_read_alike(text):
    conversation = read(text)

    assert conversation.format == "messages-json"
    assert said(conversation) == [("prompt", "Why?"), ("reply", "Because.")]


@pytest.mark.parametrize("calls", [OPENAI, ANTHROPIC])
def test_a_tool_call_is_paired_with_its_result_within_the_turn(calls):
    conversation = read(json.dumps(MESSAGES + calls))

    assert len(conversation.turns) == 1
    assert [(c.text, c.output) for c in of_kind(conversation, "command")] == [("ls", "a.py")]


def test_a_cut_off_document_keeps_its_whole_messages_and_warns():
    conversation = read(json.dumps(MESSAGES, indent=2)[:-25])

    assert said(conversation) == [("prompt", "Why?")]
    assert "cut off" in conversation.warnings[0]
