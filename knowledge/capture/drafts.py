"""The agents' answers as one editable draft, and that draft as Markdown files."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

import yaml
from markdown_it import MarkdownIt
from pydantic import BaseModel

from core.text import one_line
from knowledge.capture.agents.contract import (
    MAX_PREVENTION_ITEMS,
    Analysis,
    MemoryBullet,
    Prevention,
    Section,
    Solution,
)

UNAVAILABLE = "[Section unavailable — agent did not return output]"
MAX_TITLE_LENGTH = 200
NO_RELATED_DOCS = "No related docs were found."

_BLOCKS = MarkdownIt("commonmark").disable("inline")


class Link(BaseModel):
    title: str
    target: str  # A URL, or a path relative to the doc.


class Draft(BaseModel):
    title: str
    date: datetime.date
    tags: list[str]
    components: list[str]
    version_caveat: str = ""
    context: Section
    problem: Section
    root_cause: Section
    fix: Section
    prevention: Section
    related: Section
    memory: Section  # The bullets of the MEMORY.md section.
    pointer: str  # The one bullet that leads from a confusing symptom to the doc.


class Part(NamedTuple):
    """A section as it is written; reviewers see each beside its sources."""

    heading: str
    section: Section

    @property
    def markdown(self) -> str:
        return "\n\n".join(filter(None, [self.heading, with_closed_fences(self.section.markdown)]))


def assemble_draft(
    analysis: Analysis,
    solution: Solution,
    prevention: Prevention | None,
    links: Sequence[Link] | None,
    date: datetime.date = datetime.date.min,
) -> Draft:
    """`prevention` and `links` are None when their agent failed, and the gap is then marked."""
    bullets = (prevention.memory_bullets if prevention else []) or [
        MemoryBullet(key="Cause", explanation=solution.cause_summary),
        MemoryBullet(key="Fix", explanation=solution.fix_summary, snippet=solution.key_snippet),
    ]
    findings = sorted({*solution.root_cause.sources, *solution.fix.sources})
    symptom = code_span(analysis.symptoms[0][:160]) if analysis.symptoms else analysis.title
    return Draft(
        title=one_line(analysis.title),
        date=date,
        tags=kebab_tags(analysis.tags),
        components=list(dict.fromkeys(filter(None, map(one_line, analysis.components)))),
        version_caveat=one_line(analysis.traits.version_caveat),
        context=analysis.context,
        problem=solution.problem,
        root_cause=solution.root_cause,
        fix=solution.fix,
        prevention=Section(markdown=_checklist(prevention), sources=findings),
        related=Section(markdown=_link_list(links)),
        memory=Section(markdown="\n".join(map(_memory_bullet, bullets)), sources=findings),
        pointer=f"**Misleading symptom**: {one_line(symptom)}",
    )


def doc_parts(draft: Draft) -> list[Part]:
    return [
        Part(f"# {draft.title}", draft.context),
        Part("## Problem", draft.problem),
        Part("## Root Cause", draft.root_cause),
        Part("## Fix", draft.fix),
        Part("## Prevention", draft.prevention),
        Part("## Related Documentation", draft.related),
    ]


def amendment_parts(draft: Draft) -> list[Part]:
    return [
        Part(f"## Update {draft.date}: {draft.title}", draft.context),
        Part("### Problem", draft.problem),
        Part("### Root Cause", draft.root_cause),
        Part("### Fix", draft.fix),
        Part("### Prevention", draft.prevention),
    ]


def memory_title(draft: Draft) -> str:
    return f"{draft.title} (from session {draft.date})"


def memory_part(draft: Draft, doc_path: str | None) -> Part:
    bullets = with_closed_fences(draft.memory.markdown)
    if doc_path:
        bullets += f"\n- See {code_span(doc_path)}"
    return Part(
        f"## {memory_title(draft)}", Section(markdown=bullets, sources=draft.memory.sources)
    )


def pointer_part(draft: Draft, doc_path: str | None) -> Part:
    bullet = f"- {draft.pointer}" + (f" — see {code_span(doc_path)}" if doc_path else "")
    return Part(
        f"## {memory_title(draft)}", Section(markdown=bullet, sources=draft.problem.sources)
    )


def render_parts(parts: Sequence[Part]) -> str:
    return "\n\n".join(part.markdown for part in parts) + "\n"


def render_doc(draft: Draft, category: str) -> str:
    lines = [
        f"title: {_quoted(draft.title)}",
        f'date: "{draft.date}"',
        f"category: {_quoted(category)}",
        *_yaml_list("tags", draft.tags),
        *_yaml_list("components", draft.components),
    ]
    if draft.version_caveat:
        lines.append(f"version_caveat: {_quoted(draft.version_caveat)}")
    return "\n".join(["---", *lines, "---", "", render_parts(doc_parts(draft))])


def with_closed_fences(markdown: str) -> str:
    """A code fence left open would turn every later section into code."""
    markdown = markdown.strip()
    if "```" not in markdown and "~~~" not in markdown:
        return markdown
    lines = re.split(r"\r\n?|\n", markdown)
    for token in reversed(_BLOCKS.parse(f"{markdown}\n")):
        if token.type != "fence" or not token.map:
            continue
        start, end = token.map
        if token.content.count("\n") == end - start - 1:  # No line is left to be the closing one.
            # It closes inside the list item or quotation that it opened in.
            indent = re.sub(r"[^>\t]", " ", lines[start].partition(token.markup)[0])
            lines.insert(end, indent + token.markup)
    return "\n".join(lines)


def kebab_tags(tags: Sequence[str]) -> list[str]:
    spelt = (re.sub(r"[\W_]+", "-", tag.lower()).strip("-") for tag in tags)
    return list(dict.fromkeys(filter(None, spelt)))


def code_span(code: str) -> str:
    code = one_line(code)
    ticks = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def _checklist(prevention: Prevention | None) -> str:
    if prevention is None:
        return UNAVAILABLE
    items = prevention.checklist[:MAX_PREVENTION_ITEMS]
    return "\n".join(f"- [ ] {one_line(item)}" for item in items)


def _link_list(links: Sequence[Link] | None) -> str:
    if links is None:
        return UNAVAILABLE
    lines = [f"- [{_link_text(link.title)}]({link.target})" for link in links]
    return "\n".join(lines) or NO_RELATED_DOCS


def _link_text(title: str) -> str:
    return re.sub(r"([\[\]\\])", r"\\\1", one_line(title))


def _memory_bullet(bullet: MemoryBullet) -> str:
    line = f"- **{one_line(bullet.key)}**: {one_line(bullet.explanation)}"
    return f"{line.removesuffix('.')} — {code_span(bullet.snippet)}" if bullet.snippet else line


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=10**9).strip()


def _yaml_list(key: str, items: list[str]) -> list[str]:
    if not items:
        return [f"{key}: []"]
    dumped = yaml.safe_dump(items, allow_unicode=True, width=10**9)
    return [f"{key}:", *(f"  {line}" for line in dumped.splitlines())]
