"""What a conversation says around the fix: advice, links, and a name for the problem."""

import re
from collections.abc import Sequence

from knowledge.capture.agents.offline.evidence import prompts
from knowledge.capture.agents.offline.evidence.said import fresh, sentences, statements
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.markup import as_sentence, without_code
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.verbs import BASE
from knowledge.capture.agents.offline.language.words import topic
from knowledge.capture.transcripts.conversation import Entry

MAX_ADVICE = 3
MAX_REFERENCES = 5

_REFERENCE = re.compile(
    r"https://[\w.-]+/[\w./-]{1,200}?/(?:pull|issues?|merge_requests|browse)/(?:[A-Z]+-)?\d+"
)
_OFFERS_ADVICE = re.compile(r"(?i)\b(?:prevent|avoid|recommend)\w*[^.]{0,40}:$")
_RECALLS = re.compile(r"(?i)(?:same|'s) lesson")
_URGES = re.compile(rf"(?i)^\W*(?:{BASE}|run|check|test|don't|do not|always|never) |\bshould\b")
_PURPOSE = re.compile(
    r"^(?:To (?:prevent|avoid|catch) (?:this|that|it)(?: in (?:the )?future| sooner| earlier)?"
    r"|In (?:the )?future|Going forward|From now on|Next time|As a (?:general )?rule|In general), "
)
_FIXED = re.compile(r"(?:Fixed|Resolved) (?:the |an? )?(.{15,90}?)(?: by | in `|:|\.$| [—–-] |$)")


def find_advice(said: Sequence[Passage], used: Sequence[Passage]) -> list[str]:
    advice, listing = [], False
    for passage in said:
        listing = bool(_OFFERS_ADVICE.search(passage.text)) or (listing and passage.bullet > 0)
        prose = without_code(passage.text)
        headed = cues.ADVICE_HEADING.search(passage.heading) and (
            passage.heading == "lesson" or _URGES.search(prose)
        )
        given = headed or (cues.ADVICE.search(prose) and not _RECALLS.search(prose))
        if (
            (given or (listing and _URGES.search(prose)))
            and not passage.text.endswith(":")
            and len(topic(passage.text)) > 3
        ):
            advice.append(passage)
    new = fresh(statements(advice), used)[:MAX_ADVICE]
    return [as_sentence(_PURPOSE.sub("", passage.text)) for passage in new]


def find_references(entries: Sequence[Entry]) -> list[str]:
    """Links that the people wrote; a tool's output is full of links to other things."""
    written = [
        passage.text
        for entry in entries
        for passage in sentences(entry)
        if "https://" in passage.text
    ]
    return list(dict.fromkeys(_REFERENCE.findall(" ".join(written))))[:MAX_REFERENCES]


def find_heading(opening: Entry, notes: Sequence[Passage]) -> str:
    if opening.kind == "prompt" and (title := prompts.plan_title(opening)):
        return re.sub(r"(?i)^(?:bug ?)?fix(?::| [—–-])? *", "", title)
    for note in notes:
        if (fixed := _FIXED.match(note.text)) and len(topic(fixed[1])) > 2:
            return fixed[1]
    return ""
