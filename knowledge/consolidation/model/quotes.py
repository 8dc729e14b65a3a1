"""Finds a model's quote in what it was shown."""

import re
from bisect import bisect_right
from itertools import accumulate

from knowledge.consolidation.contract import Passage
from knowledge.consolidation.model.batches import Piece

MIN_QUOTE_LETTERS = 6  # Fewer would be found in any text.
MAX_PASSAGE_CHARS = 1_500


class Quotable:
    """Only letters and digits are compared: models rewrap lines and drop Markdown as they copy."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self._lines = piece.text.split("\n")
        letters = [_letters(line) for line in self._lines]
        self._letters = "".join(letters)
        self._ends = list(accumulate(map(len, letters)))

    def passage(self, quote: str) -> Passage | None:
        """The whole lines that hold the quote."""
        wanted = _letters(quote)
        start = self._letters.find(wanted)
        if start < 0 or len(wanted) < MIN_QUOTE_LETTERS:
            return None
        first = bisect_right(self._ends, start)
        last = bisect_right(self._ends, start + len(wanted) - 1)
        text = "\n".join(self._lines[first : last + 1])
        return Passage(
            path=self.piece.artifact.path,
            line=self.piece.line + first,
            text=text if len(text) <= MAX_PASSAGE_CHARS else quote[:MAX_PASSAGE_CHARS],
        )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
