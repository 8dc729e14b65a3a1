"""Compressed request bodies, unpacked no further than a limit."""

import zlib
from collections.abc import Callable

import brotli

from core.errors import TooLarge
from core.limits import MB


class BadEncoding(Exception):
    """The body is not what its Content-Encoding says, or that encoding is unknown."""


def decompressed(body: bytes, encoding: str, *, limit: int) -> bytes:
    """Raises TooLarge past `limit` bytes, however much more the body would unpack to."""
    name = encoding.strip().lower() or "identity"
    if name not in _UNPACKERS:
        raise BadEncoding(f"Content-Encoding must be gzip, deflate or br, not {name[:40]!a}.")
    try:
        content, is_whole = _UNPACKERS[name](body, limit + 1)
    except (zlib.error, brotli.error):
        content, is_whole = b"", False
    if len(content) > limit:
        raise TooLarge(f"Unpacked, this request is larger than the limit of {limit // MB} MB.")
    if not is_whole:
        raise BadEncoding(f"Content-Encoding is {name}, but the body is not one whole such stream.")
    return content


def _inflate(body: bytes, enough: int) -> tuple[bytes, bool]:
    stream = zlib.decompressobj(32 + zlib.MAX_WBITS)  # Takes a gzip or a zlib header.
    return stream.decompress(body, enough), stream.eof and not stream.unused_data


def _unbrotli(body: bytes, enough: int) -> tuple[bytes, bool]:
    # In steps, as its buffer may grow to twice what is asked for.
    stream, content = brotli.Decompressor(), bytearray()
    while len(content) < enough and (step := stream.process(body, output_buffer_limit=MB)):
        content += step
        body = b""
    return bytes(content), stream.is_finished()


_UNPACKERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "identity": lambda body, enough: (body, True),
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "br": _unbrotli,
}
