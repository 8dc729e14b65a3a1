import json

from knowledge.capture.transcripts.reading import read_transcript


def read(text):
    return read_transcript(text.encode())


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def said(conversation):
    return [(entry.kind, entry.text) for entry in conversation.entries()]


def of_kind(conversation, kind):
    return [entry for entry in conversation.entries() if entry.kind == kind]
