"""Groups blocks under the lead-in that they belong to: a line in bold, or a heading."""

import re
from dataclasses import dataclass, field

from knowledge.consolidation.extraction.blocks import Block, Part

ASPECT = (
    r"decision|choice|chosen|what|why|reason(?:ing)?|rationale|context|issue|problem|solution"
    r"|implementation|benefits?|results?|outcome|impact|files(?: \w+)?|todo|process|fix(?:es)?"
    r"|pattern|alternatives?(?: \w+)?|trade-?offs?|consequences?|status|notes?|options?(?: \w+)?"
)
_NUMBERED = re.compile(r"(?:D-?\d+\w?|Decision \d+|\d+)[:.] ")
_BOLD_LINE = re.compile(r"(?:\d+\. )?\*\*((?:(?!\*\*).)+)\*\*(:?)")
_INNER_ASPECT = re.compile(rf";? (?=\*\*(?:{ASPECT})(?::\*\*|\*\*:))", re.IGNORECASE)
_PLAIN_ASPECT = re.compile(rf"^({ASPECT}): ", re.IGNORECASE)


@dataclass
class Topic:
    line: int
    title: str = ""
    is_statement: bool = False  # Its title says what was decided, and not only what about.
    blocks: list[Block] = field(default_factory=list)

    @property
    def passage(self) -> str:
        return "\n".join([self.title, *(block.text for block in self.blocks)]).strip()

    def aspect(self, *names: str) -> str:
        """The text under the first of these labels that it has."""
        found = (
            block.body
            for name in names
            for block in self.blocks
            if re.fullmatch(name, block.label, re.IGNORECASE)
        )
        return next(found, "")


def is_aspect(block: Block) -> bool:
    """It tells one side of a decision, as `**Benefit:** …` does."""
    return re.fullmatch(ASPECT, block.label, re.IGNORECASE) is not None


def topics(part: Part) -> list[Topic]:
    heading = part.heading if len(part.headings) > 1 else ""
    found = [Topic(part.line, heading, is_statement=bool(_NUMBERED.match(heading)))]
    for block in part.blocks:
        text, *inner = _INNER_ASPECT.split(block.text)
        first = Block(block.line, _PLAIN_ASPECT.sub(r"**\1:** ", text), block.is_item)
        aspects = [Block(block.line, each) for each in inner]
        bold = _BOLD_LINE.fullmatch(text.rstrip("."))
        if block.cells:
            found[-1].blocks.append(block)
        elif is_aspect(first):
            found[-1].blocks += [first, *aspects]
        elif bold and (aspects or not block.is_item):
            is_statement = not (bold[2] or bold[1].endswith(":"))
            found.append(Topic(block.line, bold[1].rstrip(":"), is_statement, aspects))
        elif aspects:
            found += [Topic(block.line, text, is_statement=True, blocks=aspects), Topic(block.line)]
        else:
            found[-1].blocks.append(block)
    return found
