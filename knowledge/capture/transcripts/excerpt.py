"""The part of a conversation that is stored, shown to reviewers and given to the agents."""

import re
from collections.abc import Callable

from knowledge.capture.agents.offline.evidence.choice import hinted_episodes
from knowledge.capture.agents.offline.evidence.commands import purposes
from knowledge.capture.agents.offline.evidence.episodes import split_episodes
from knowledge.capture.agents.offline.language.errors import MAX_LINE, SUMMARY, weigh
from knowledge.capture.agents.offline.language.words import terms, topic
from knowledge.capture.transcripts.conversation import Conversation, Entry, Turn

MAX_TURNS = 25
MAX_BYTES = 300_000
MAX_TEXT = {"prompt": 12_000, "reply": 8_000, "edit": 8_000, "command": 1_500, "tool": 400}
MAX_CHECK_OUTPUT = 3_000
MAX_OTHER_OUTPUT = 600
ENTRY_OVERHEAD = 100  # Field names and numbers, once stored.
HINT_PLACES = 3

_KEY_BLOCK = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{1,60}-----")


def select_excerpt(conversation: Conversation, hint: str) -> Conversation:
    """The stretch where the hinted problem was dealt with, or else the last 25 turns."""
    warnings = list(conversation.warnings)
    turns, focus = _hinted_stretch(conversation.turns, hint)
    if not turns:
        turns = [_shorten_turn(turn) for turn in conversation.turns[-MAX_TURNS:]]
        if hint.strip():
            warnings.append(
                f"The hint matches nothing in the conversation, so its last {MAX_TURNS} turns "
                "were used."
            )
    return Conversation(format=conversation.format, turns=_fit(turns, focus), warnings=warnings)


def _hinted_stretch(turns: list[Turn], hint: str) -> tuple[list[Turn], int | None]:
    """The turns of the episodes that match best, and the id of the entry where they start."""
    nearby = [_shorten_turn(turns[index]) for index in _places(turns, hint)]
    matches = hinted_episodes(split_episodes(Conversation(format="", turns=nearby)), hint)
    turn_of = {entry.id: turn.number for turn in nearby for entry in turn.entries}
    numbers: set[int] = set()
    for episode in matches:
        own = sorted({turn_of[entry.id] for entry in episode.work + episode.talk})
        if not numbers or len(numbers.union(own)) <= MAX_TURNS:
            numbers.update(own if len(own) <= MAX_TURNS else own[:1] + own[1 - MAX_TURNS :])
    focus = matches[0].opening.id if matches else None
    return [turn for turn in nearby if turn.number in numbers], focus


def _places(turns: list[Turn], hint: str) -> list[int]:
    """A quick search for the hint's words, so that only a few stretches are read closely."""
    wanted = topic(hint) or terms(hint)

    def hits(turn: Turn) -> int:
        prompt = turn.entries[0].text.lower() if turn.entries else ""
        text = " ".join(
            f"{e.path} {e.text} {e.output}" for e in turn.entries if e.kind != "tool"
        ).lower()
        return sum((word in text) + (word in prompt) for word in wanted)

    found = sorted(
        (count, index) for index, turn in enumerate(turns) if wanted and (count := hits(turn))
    )
    around = {index + step for _, index in found[-HINT_PLACES:] for step in range(-10, MAX_TURNS)}
    return sorted(index for index in around if 0 <= index < len(turns))


def _shorten_turn(turn: Turn) -> Turn:
    return Turn(number=turn.number, entries=[_shorten_entry(entry) for entry in turn.entries])


def _shorten_entry(entry: Entry) -> Entry:
    limit = MAX_OTHER_OUTPUT if _is_lookup(entry) else MAX_CHECK_OUTPUT
    text = _shorten(entry.text, MAX_TEXT[entry.kind], keep_errors=entry.kind == "prompt")
    output = _shorten(entry.output, limit, keep_errors=not _is_lookup(entry))
    return entry.model_copy(update={"text": text, "output": output})


def _is_lookup(entry: Entry) -> bool:
    return entry.kind == "tool" or (
        entry.kind == "command" and entry.outcome != "failed" and not purposes(entry.text)
    )


def _shorten(text: str, limit: int, *, keep_errors: bool) -> str:
    """Whole lines only: first the errors with their surroundings, then the start and the end."""
    if len(text) <= limit:
        return text
    width = max(MAX_LINE, limit // 3)
    lines = [_cut_line(line, width) if len(line) > width else line for line in _without_keys(text)]
    kept: set[int] = set()

    def take(indexes: list[int] | range, room: int) -> int:
        used = 0
        for index in indexes:
            cost = 0 if index in kept else len(lines[index]) + 1
            if used + cost > room:
                break
            kept.add(index)
            used += cost
        return used

    if keep_errors:
        limit -= take(_error_lines(lines), limit // 2)
    limit -= take(range(len(lines)), limit * 2 // 3)
    take(range(len(lines) - 1, -1, -1), limit)
    shown = sorted(kept.union([0], (index + 1 for index in kept)) - {len(lines)})
    return "\n".join(lines[index] if index in kept else "…" for index in shown)


def _error_lines(lines: list[str]) -> list[int]:
    first_seen = dict(zip(reversed(lines), range(len(lines) - 1, -1, -1), strict=True))
    weighted = sorted((-weight, i) for line, i in first_seen.items() if (weight := weigh(line)))
    errors = [index for _, index in weighted]
    tallies = [index for weight, index in weighted if -weight == SUMMARY][:4]
    wanted = [
        *errors[:3],
        *(index + step for index in tallies for step in (0, 1, -1)),
        *(index + step for index in errors[:3] for step in (1, 2, 3, -1, -2, -3)),
        *errors,
    ]
    return [index for index in wanted if 0 <= index < len(lines)]


def _without_keys(text: str) -> list[str]:
    """A key whose header was cut away would slip past redaction, so a cut text keeps none."""
    if "-----" not in text:
        return text.split("\n")
    lines, inside = [], False
    for line in text.split("\n"):
        marks = _KEY_BLOCK.findall(line)
        if marks:
            inside = marks[-1] == "BEGIN"
            lines.append("…")
        elif not (inside and re.search(r"[A-Za-z0-9+/=]{16}|=\W*$", line)):
            lines.append(line)
    return lines


def _cut_line(line: str, limit: int) -> str:
    """Cut at a space outside double quotes, so that no secret is left half there."""
    start = line[:limit].rpartition(" ")[0]
    return (start.rpartition('"')[0] if start.count('"') % 2 else start) + " …"


def _size(entry: Entry) -> int:
    return ENTRY_OVERHEAD + len(f"{entry.text}{entry.output}{entry.path}".encode(errors="replace"))


def _fit(turns: list[Turn], focus: int | None) -> list[Turn]:
    """Drop look-ups first, then what lies farthest from the hinted problem, or is oldest."""
    entries = [entry for turn in turns for entry in turn.entries]
    excess = sum(map(_size, entries)) - MAX_BYTES
    if excess <= 0:
        return turns
    dropped = set()
    for entry in sorted(entries, key=_usefulness(focus or entries[-1].id)):
        if excess <= 0:
            break
        dropped.add(entry.id)
        excess -= _size(entry)
    kept = (
        Turn(number=t.number, entries=[e for e in t.entries if e.id not in dropped]) for t in turns
    )
    return [turn for turn in kept if turn.entries]


def _usefulness(focus: int) -> Callable[[Entry], tuple[int, int]]:
    def rank(entry: Entry) -> tuple[int, int]:
        tier = (
            0
            if entry.kind == "tool"
            else 1
            if _is_lookup(entry)
            else 3
            if entry.kind == "prompt"
            else 2
        )
        return tier, -abs(entry.id - focus)

    return rank
