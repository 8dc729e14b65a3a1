"""Writing quoted text into Markdown so that it stays text."""

import re
from collections.abc import Iterable, Sequence

_TICKS = re.compile(r"`+")
_CODE_SPAN = re.compile(r"(`[^`\n]*`)")
_HOME_PATH = re.compile(
    r"(?<![\w.:/])(?:file://)?(?:/Users/|/home/|/root(?=/)"
    r"|[A-Za-z]:[\\/][Uu]sers[\\/])[^\s\"'`:,()<>]*"
)
_FILE_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((?!https?:)[^()\n]{1,400}?(:\d+)?\)")
_SOURCE_FOLDERS = ("site-packages", "node_modules", "src", "cmd", "internal", "pkg", "lib", "tests")


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)


def fence(text: str, language: str = "text") -> str:
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}{language}\n{text}\n{ticks}"


def code(text: str) -> str:
    text = " ".join(text.split())
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def plain(text: str) -> str:
    return " ".join(text.replace("`", "").replace("**", "").split())


def without_code(text: str) -> str:
    return _CODE_SPAN.sub("CODE", text)


def code_spans(text: str) -> list[str]:
    return [span.strip("`") for span in _CODE_SPAN.findall(text) if len(span) > 2]


def inert(text: str) -> str:
    """Prose whose angle brackets and image links, outside code, render as they were typed."""
    parts = _CODE_SPAN.split(text)
    parts[::2] = [
        re.sub(r"<(?=[A-Za-z/!?])", "&lt;", part).replace("![", "!\\[") for part in parts[::2]
    ]
    return re.sub(r"^(?=#|~~~|```)", r"\\", "".join(parts))


def unlink_files(text: str) -> str:
    """Turn links into the writer's own disk into `file:line` references."""

    def reference(link: re.Match[str]) -> str:
        label = link[1].strip("`")
        return f"`{label}{link[2] if link[2] and ':' not in label else ''}`"

    return _FILE_LINK.sub(reference, text)


def relative_paths(text: str, known: Sequence[str] = ()) -> str:
    """Shorten paths under a home folder, to one of the `known` project files where one fits."""

    def shorten(match: re.Match[str]) -> str:
        path = match[0].removeprefix("file://").replace("\\", "/")
        if fitting := [name for name in known if path.rstrip(".").endswith(f"/{name}")]:
            return path[path.rindex(max(fitting, key=len)) :]
        parts = path.split("/")[2 if path.startswith("/root") else 3 :]
        for folder in _SOURCE_FOLDERS:
            if folder in parts[1:-1]:
                return "/".join(parts[parts.index(folder, 1) :])
        return "/".join(["~", *parts] if len(parts) < 4 else ["…", *parts[-2:]])

    return _HOME_PATH.sub(shorten, text)


def clip(text: str, limit: int) -> str:
    """Cut between words, and never inside a code span."""
    if len(text) <= limit:
        return text
    cut = text[: limit - 1].rsplit(" ", 1)[0]
    if cut.count("`") % 2:
        cut = cut[: cut.rindex("`")] or cut.replace("`", "")
    return cut.rstrip(" ,;:-—(") + "…"


def capitalise(text: str) -> str:
    """Raise the first letter, unless the first word is a name from code."""
    return (
        text[0].upper() + text[1:]
        if re.match(r"[a-z][a-z']*(?:-(?:in|out|up|on|off))?(?:[ ,]|$)", text)
        else text
    )


def as_sentence(text: str) -> str:
    text = capitalise(text.strip().rstrip(":;,—- "))
    return text if not text or text.rstrip('*"”)').endswith((".", "!", "?", "…")) else f"{text}."


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(part for part in parts if part)
