"""Setting quoted sentences as paragraphs and lists."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from knowledge.capture.agents.contract import Section
from knowledge.capture.agents.offline.language.markup import as_sentence, clip, inert
from knowledge.capture.agents.offline.language.passages import Passage


def section(markdown: str, sources: Iterable[int]) -> Section:
    return Section(markdown=markdown, sources=sorted(set(sources) - {0}))


def write_passages(passages: Sequence[Passage]) -> str:
    blocks = [list(group) for _, group in groupby(passages, lambda p: (p.source, p.block))]
    if len(blocks) == 1:
        return inert(" ".join(as_sentence(passage.text) for passage in passages))
    if [block[0].bullet for block in blocks[:2]] == [1, 2] and all(
        b[0].bullet == 2 for b in blocks[1:]
    ):
        return write_passages([replace(p, bullet=p.bullet - 1) for p in passages])
    text = ""
    for index, block in enumerate(blocks):
        body = " ".join(as_sentence(passage.text) for passage in block)
        leads_list = (
            index + 1 < len(blocks)
            and blocks[index + 1][0].bullet
            and _adjoins(block[0], blocks[index + 1][0])
        )
        if leads_list and block[-1].text.endswith(":"):
            body = body.removesuffix(".") + ":"
        in_list = block[0].bullet and index and blocks[index - 1][0].bullet
        nested = block[0].bullet == 2 and in_list and any(b[0].bullet == 1 for b in blocks[:index])
        marker = "  - " if nested else "- " if block[0].bullet else ""
        text += ("\n" if in_list else "\n\n") + marker + inert(body)
    return text.strip()


def _adjoins(one: Passage, following: Passage) -> bool:
    return one.source == following.source and following.bullet > one.bullet


def summarise(passages: Sequence[Passage], limit: int = 260) -> str:
    """The first sentence, completed by the list that it introduces."""
    if not passages:
        return ""
    text = passages[0].text
    if text.endswith(":") and (items := [p.text.rstrip(".") for p in passages[1:4] if p.bullet]):
        text = f"{text} {'; '.join(items)}"
    return as_sentence(clip(text.replace("**", ""), limit))
