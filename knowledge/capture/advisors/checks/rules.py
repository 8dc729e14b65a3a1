"""What an offline check is, and the commonest kind: a pattern in the lines that a fix adds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from knowledge.capture.advisors.doc import Fix, Snippet, is_comment

# None means that the fix holds nothing for the check to examine, which is not a pass.
Findings = list[str] | None
Check = Callable[[Fix], Findings]

PYTHON = ("py", "python")
SCRIPT = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "javascript", "typescript")
MAX_QUOTE_CHARS = 100


@dataclass(frozen=True)
class LineRule:
    pattern: str
    advice: str
    languages: tuple[str, ...] = ()  # Empty for all.
    in_tests: bool = False
    in_comments: bool = False

    def __call__(self, fix: Fix) -> Findings:
        snippets = [snippet for snippet in fix.snippets if self._applies_to(snippet)]
        if not snippets:
            return None
        findings = []
        for snippet in snippets:
            added = self._matches(snippet.added)
            # A line that was only moved or reworded is not this fix's doing.
            if len(added) > len(self._matches(snippet.removed)):
                findings.append(finding(snippet, added[0], self.advice))
        return findings

    def _applies_to(self, snippet: Snippet) -> bool:
        in_language = not self.languages or snippet.language in self.languages
        return bool(snippet.added) and in_language and (self.in_tests or not snippet.is_test)

    def _matches(self, lines: Iterable[str]) -> list[str]:
        code = (line for line in lines if self.in_comments or not is_comment(line))
        return [line for line in code if re.search(self.pattern, line)]


def finding(snippet: Snippet, line: str, advice: str) -> str:
    quote = line.strip().replace("`", "'")
    ellipsis = "…" if len(quote) > MAX_QUOTE_CHARS else ""
    return f"In {snippet.place}, `{quote[:MAX_QUOTE_CHARS]}{ellipsis}` {advice}"
