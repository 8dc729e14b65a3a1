"""Tells how much of a file is left from a few hundred bytes kept of it."""

import heapq
import struct
import zlib
from collections.abc import Iterable

SAMPLE_SIZE = 64
# Shorter lines, such as `}` or `else:`, are in every file.
MIN_LINE_LENGTH = 6

Lines = frozenset[int]


def hash_lines(lines: Iterable[bytes]) -> Lines:
    """Blind to what a formatter changes within a line: spaces, quotes and closing marks."""
    bare = (line.translate(None, b" \t\r'\"").rstrip(b",;") for line in lines)
    return frozenset(zlib.crc32(line) for line in bare if len(line) >= MIN_LINE_LENGTH)


def pack(lines: Lines) -> bytes:
    """The smallest hashes are a sample from all over the file."""
    sample = heapq.nsmallest(SAMPLE_SIZE, lines)
    return struct.pack(f"<{len(sample)}I", *sample)


def unpack(sketch: bytes | memoryview) -> Lines:
    return frozenset(value for (value,) in struct.iter_unpack("<I", sketch))


def share_kept(before: Lines, now: Lines) -> float:
    return len(before & now) / len(before) if before else 1
