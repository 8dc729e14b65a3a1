import json

from core.jobs.models import Job
from knowledge.capture.models import Capture
from tests.knowledge.capture.transcripts.builders import jsonl
from tests.stories import STORY

CAPTURES = "/api/v1/projects/shop/captures/"


def test_a_conversation_is_captured_once_though_it_went_on(api):
    client = api("contributor")

    first, again, other = (
        client.post(CAPTURES, {"text": text, "conversation": name}).json()["id"]
        for text, name in [(STORY, "a"), (f"{STORY}\n\nUser: Thanks.", "a"), (STORY, "b")]
    )

    assert first == again != other


def test_a_deleted_capture_does_not_come_back(api):
    client, body = api("contributor"), {"text": STORY, "conversation": "a"}
    client.delete(f"{CAPTURES}{client.post(CAPTURES, body).json()['id']}/")

    assert client.post(CAPTURES, body).status_code == 409
    assert not Job.objects.filter(capture__isnull=False).exists()


def test_what_hardwon_told_the_agent_is_not_captured(api):
    call = {"type": "tool_use", "id": "1", "name": "mcp__hardwon__recall", "input": {"text": "x"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "Known fix"}
    text = jsonl(
        {
            "type": "user",
            "message": {"content": "Why?<system-reminder>Known fix</system-reminder>"},
        },
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": "Known fix"},
        },
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [result]}},
    )

    api("contributor").post(CAPTURES, {"text": text, "conversation": "a"})

    stored = json.dumps(Capture.objects.get().excerpt)
    assert "mcp__hardwon__recall" in stored
    assert "Known fix" not in stored
