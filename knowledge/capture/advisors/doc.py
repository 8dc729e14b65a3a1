"""A published doc, and the parts of it that the advisors examine."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from markdown_it import MarkdownIt
from pydantic import BaseModel

# Longer lines are minified code or data. Cutting them also bounds the work of every pattern.
MAX_LINE_CHARS = 400

_BLOCKS = MarkdownIt("commonmark").disable("inline")
_FIX_HEADING = re.compile(r"(the )?(fix|solution)\b", re.I)
_PLACE = re.compile(r"`([\w./@+\[\]-]{1,200})(:\d[\d,-]{0,20})?`")
_COUNTEREXAMPLE = re.compile(r"\W*(before|wrong|bad|broken|don't|old)\b(?! [a-z])", re.I)
_COMMENT = re.compile(r"\s*(#|//|/\*|\* |-- |<!--)")
_TEST_PATH = re.compile(
    r"(^|/)(tests?|specs?|__tests__|e2e)[/.]|(^|/)(test_|conftest)|[._-](test|spec)\.|Tests?\.\w+$"
)
_NOT_CODE = {"", "text", "txt", "plain", "plaintext", "output", "log", "md", "markdown", "rst"}


class PublishedDoc(BaseModel):
    problem_type: str
    category: str
    title: str
    tags: list[str]
    markdown: str  # The doc, or the MEMORY.md section if that alone was written.
    verified: bool


@dataclass(frozen=True)
class Snippet:
    """One block of code in the fix. Outside a diff, every line counts as added."""

    path: str
    language: str  # The fence's word for it; in a diff, the file's extension.
    source: str
    is_diff: bool

    @property
    def place(self) -> str:
        return f"`{self.path}`" if self.path else "the fix"

    @property
    def is_test(self) -> bool:
        return bool(_TEST_PATH.search(self.path))

    @property
    def added(self) -> list[str]:
        return self._marked("+") if self.is_diff else self._lines()

    @property
    def removed(self) -> list[str]:
        return self._marked("-") if self.is_diff else []

    @property
    def result(self) -> list[str]:
        """The lines as they stand after the fix, context included."""
        return self._marked("+", " ") if self.is_diff else self._lines()

    def _lines(self) -> list[str]:
        return [line[:MAX_LINE_CHARS] for line in self.source.splitlines()]

    def _marked(self, *signs: str) -> list[str]:
        changes = (line for line in self._lines() if not line.startswith(("+++ ", "--- ")))
        return [line[1:] for line in changes if line.startswith(signs)]


@dataclass(frozen=True)
class Fix:
    doc: PublishedDoc
    snippets: list[Snippet]
    prose: str


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def read_fix(doc: PublishedDoc) -> Fix:
    """Only the Fix section counts: the others quote the faulty code and the failed attempts."""
    snippets, prose = [], []
    fix_level = lead_in = ""
    tokens = _BLOCKS.parse(doc.markdown)
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and (not fix_level or token.tag <= fix_level):
            is_fix = token.tag != "h1" and _FIX_HEADING.match(tokens[index + 1].content)
            fix_level = token.tag if is_fix else ""
        elif fix_level and token.type == "inline":
            prose.append(token.content)
            lead_in = token.content[-MAX_LINE_CHARS:]
        elif fix_level and token.type == "fence":
            if snippet := _snippet(token.info, token.content, lead_in=lead_in):
                snippets.append(snippet)
            lead_in = ""
    return Fix(doc, snippets, "\n".join(prose))


def _snippet(info: str, source: str, *, lead_in: str) -> Snippet | None:
    language = info.strip().lower().partition(" ")[0]
    places = [path for path, line in _PLACE.findall(lead_in) if line or _is_path(path)]
    path = places[-1] if places else ""
    if language in ("diff", "patch"):
        extension = PurePosixPath(path).suffix.removeprefix(".").lower()
        return None if extension in ("md", "rst") else Snippet(path, extension, source, True)
    if language in _NOT_CODE or _COUNTEREXAMPLE.match(lead_in) or _shows_a_mistake(source):
        return None
    return Snippet(path, language, source, False)


def _is_path(text: str) -> bool:
    return "/" in text or "." in text or text.endswith("file")


def _shows_a_mistake(source: str) -> bool:
    return any(is_comment(line) and _COUNTEREXAMPLE.match(line) for line in source.splitlines())
