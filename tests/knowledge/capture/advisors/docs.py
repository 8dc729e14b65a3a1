"""Published docs, as small as the advisors' tests need."""

from knowledge.capture.advisors.catalog import PublishedDoc


def diff(path, *lines):
    return "\n".join([f"`{path}:10`", "", "```diff", *lines, "```", ""])


def block(language, *lines):
    return "\n".join([f"```{language}", *lines, "```", ""])


def doc_with(fix="", **fields):
    markdown = f'---\ntitle: "A"\n---\n\n# A\n\n## Fix\n\n{fix}\n## Prevention\n\n- Take care.\n'
    defaults = {
        "problem_type": "logic-errors",
        "category": "logic-errors",
        "title": "Totals are off by one",
        "tags": [],
        "markdown": markdown,
        "verified": True,
    }
    return PublishedDoc(**defaults | fields)
