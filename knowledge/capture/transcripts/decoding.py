"""From uploaded bytes to text, refusing what is not text."""

import re

import webencodings

from .conversation import UnreadableTranscript
from .noise import plain

MAX_BYTES = 100 * 1024 * 1024
SAMPLE_CHARS = 8000
MAX_GARBLED_SHARE = 0.1

_GARBLED = re.compile("[\x00-\x06\x0e-\x1a\x1c-\x1f\ufffd]")
_SIGNATURES = {
    "a PDF": (b"%PDF-",),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "an archive or an office document": (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"),
    "a rich text document": (b"{\\rtf",),
    "a database": (b"SQLite format 3\0",),
}


def decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise UnreadableTranscript("The transcript is larger than 100 MB. Send its last part.")
    for kind, signatures in _SIGNATURES.items():
        if data.startswith(signatures):
            raise UnreadableTranscript(f"The file is {kind}. Send the conversation as plain text.")
    text: str = webencodings.decode(data, "utf-8")[0]
    sample = text[:SAMPLE_CHARS]
    if len(_GARBLED.findall(sample)) > len(sample) * MAX_GARBLED_SHARE:
        raise UnreadableTranscript("The file is binary, or text that is not saved as UTF-8.")
    if not text or text.isspace():
        raise UnreadableTranscript("The transcript is empty.")
    return plain(text)
