"""Markdown from anyone, as HTML that is safe to put in a page."""

import re
from collections import Counter
from collections.abc import Callable

import markdown
import nh3
from django.utils.safestring import SafeString, mark_safe

Link = Callable[[str], str | None]


def render_markdown(text: str, *, link: Link | None = None) -> SafeString:
    return mark_safe(nh3.clean(markdown.markdown(text, extensions=["fenced_code", "tables"])))


def heading_id(title: str, seen: Counter[str]) -> str:
    slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")[:100]
    while seen[slug]:
        seen[slug] += 1
        slug = f"{slug}-{seen[slug] - 1}"
    seen[slug] += 1
    return f"md-{slug}"
