"""Ranking sentences by how well they explain why the problem happened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from knowledge.capture.agents.offline.evidence.said import fresh, sentences, statements, within
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.markup import code_spans, without_code
from knowledge.capture.agents.offline.language.passages import Passage
from knowledge.capture.agents.offline.language.verbs import BASE
from knowledge.capture.agents.offline.language.voice import instruction
from knowledge.capture.agents.offline.language.words import coverage, identifiers, topic
from knowledge.capture.transcripts.conversation import Entry

PLAUSIBLE = 2.0
CONVINCING = 4.5
MAX_CAUSE = 800
MAX_LISTED_CAUSE = 1400

_REFERS_BACK = re.compile(r"(?:This|That|These|Those|It|They|Which|Both|Therefore|Instead)\b")
_ANNOUNCES = re.compile(
    r"(?i)\b(?:found|see|understand|identified) (?:it|(?:the|a) (?:\w+ )?(?:issue|problem|bug"
    r"|cause|weakness))"
    r"|turn(?:s|ed) out|that explains"
)
_LOOKS_AHEAD = re.compile(
    r"^Need to|\bwill (?:be|now)\b|^You can\b|\bbut now\b|^The (?:\w+ )?way to"
)
_PAST_TENSE = re.compile(r"\b(?:was|were|had|did|previously|used to)(?:n't)?\b")
_ASIDE = re.compile(
    r"(?i)pre-?existing|unrelated|not related|^(?:option|note)\b"
    r"|(?:not|n['’]t) the (?:\w+ )?(?:cause|issue|problem)"
    r"|^(?:need to|check|verify|confirm|see|try|if you)\b"
    r"|\b(?:would|consider)\b"
)


@dataclass(frozen=True)
class Clues:
    """What a true explanation is likely to mention, and where it is likely to stand."""

    problem: str
    complaint: str  # The first sentence of the report, which belongs under Problem.
    fix: str
    beside_fix: frozenset[int]  # Ids of the replies just before the fix and after it.
    fixed_at: int  # Id of the first step of the fix.
    disproved: frozenset[int]  # Ids of replies whose fix then failed.


def find_cause(entries: Sequence[Entry], clues: Clues) -> tuple[list[Passage], float]:
    """The best explanation, with a second where that adds to it, and the score of the first."""
    scorer = _Scorer(clues)
    runs = [found for entry in entries if (found := scorer.best_run(entry))]
    runs.sort(key=lambda run: (run[0], run[1][0].source), reverse=True)
    if not runs or runs[0][0] < PLAUSIBLE:
        return [], 0.0
    best, cause = runs[0]
    for score, run in runs[1:3]:
        room = MAX_CAUSE - sum(len(passage.text) for passage in cause)
        known = topic(" ".join(passage.text for passage in cause))
        adds = coverage(topic(" ".join(passage.text for passage in run)), known) < 0.4
        if (
            score >= max(CONVINCING, 0.6 * best)
            and room > 400
            and adds
            and not cues.HEDGE.search(run[0].text)
        ):
            cause = sorted([*cause, *within(fresh(run, cause), room)], key=lambda p: p.source)
    return cause, best


def reason_given(notes: list[Passage]) -> list[Passage]:
    """Failing any explanation, the reason that the description of the fix gives for it."""
    for note in notes:
        reason = re.search(
            r" (?:since|because) (?!of )(.+)| (?:is|was) ((?:raised|thrown) when .+)", note.text
        )
        if reason and len(topic(text := reason[1] or reason[2])) > 3 and text.count("`") % 2 == 0:
            return [Passage(text, note.source)]
    return []


def tells_of_fix(passage: Passage) -> bool:
    prose = without_code(passage.text)
    return bool(
        cues.DID_CHANGE.match(prose)
        or cues.DESCRIBES_CHANGE.search(prose)
        or (cues.ORDERS_CHANGE.match(prose) and not re.match(r"\W*\w+ing ", prose))
        or instruction(passage.text)
        or cues.DID_CHANGE.match(re.sub(r"^\W*CODE\W* [—–-] ", "", prose))
        or re.match(
            rf"(?i)to (?:fix|resolve|address|solve) |(?:{BASE})e?s (?:the|an?|CODE)\b", prose
        )
        or re.search(r"\b[Ww]e (?:should|need to|can)\b", prose[:40])
        or (
            cues.FIX_HEADING.search(passage.heading)
            and not cues.CAUSE_HEADING.search(passage.heading)
        )
    )


class _Scorer:
    def __init__(self, clues: Clues) -> None:
        self.clues = clues
        self.names = identifiers(f"{clues.problem} {clues.fix}")
        self.problem, self.fix = topic(clues.problem), topic(clues.fix)

    def best_run(self, entry: Entry) -> tuple[float, list[Passage]] | None:
        """The message's most explanatory sentence, with the neighbours that belong to it."""
        announced = {p.block for p in sentences(entry) if _ANNOUNCES.search(p.text)}
        said = list(statements(sentences(entry)))
        first = {passage.block: passage for passage in reversed(said)}
        scores = [self._score(p, p.block in announced and p is first[p.block]) for p in said]
        if not scores or max(scores) <= 0:
            return None
        seed = scores.index(max(scores))
        run = _grow(said, seed)
        bonus = 0.25 * sum(scores[i] >= PLAUSIBLE for i in run[:5] if i != seed)
        limit = MAX_LISTED_CAUSE if said[run[-1]].bullet else MAX_CAUSE
        return scores[seed] + bonus, within((said[index] for index in run), limit)

    def _score(self, passage: Passage, announced: bool) -> float:
        prose = without_code(passage.text)
        named = bool(cues.NAMES_CAUSE.search(prose))
        words = topic(passage.text)
        if len(words) < 3 or _ASIDE.search(prose) or (not named and _is_outcome(passage)):
            return 0.0
        cue = (
            2.5 * (named or bool(cues.CAUSE_HEADING.search(passage.heading)))
            + 2.0 * (announced and not named)
            + 1.0 * bool(re.search(r"problem|issue|bug", passage.heading))
            + 1.0 * bool(cues.EXPLAINS.search(prose))
            + 1.0 * bool(cues.NAMES_FAULT.search(prose))
        )
        beside = passage.source in self.clues.beside_fix
        # After the fix, the present tense describes the new code.
        after = passage.source > self.clues.fixed_at and not _PAST_TENSE.search(prose)
        if not (cue or beside) or (after and cue < 2):
            return 0.0
        names = identifiers(passage.text) & self.names
        quoted = [
            s for s in code_spans(passage.text) if s in self.clues.fix or s in self.clues.problem
        ]
        return (
            cue
            + 0.5 * min(3, len(names) + len(quoted))
            + 0.2 * min(4, len(words & self.problem))
            + 0.15 * min(4, len(words & self.fix))
            + 1.2 * beside
            - 1.0 * bool(re.search(r"\b(?:should|will|need to)\b", prose))
            - 1.5 * (passage.source in self.clues.disproved)
            - 0.7 * bool(cues.HEDGE.search(prose))
            - 1.5 * (after and beside and not named)
            - 1.0 * (len(words) < 5)
            - 2.0 * bool(cues.ONLY_A_PLACE.fullmatch(passage.text))
            - 3.0 * (passage.text == self.clues.complaint)
        )


@lru_cache(maxsize=4096)
def _is_outcome(passage: Passage) -> bool:
    prose = without_code(passage.text)
    return tells_of_fix(passage) or any(
        cue.search(prose) for cue in (cues.SUCCESS, cues.CONFIRMATION, cues.ADVICE)
    )


def _grow(said: list[Passage], seed: int) -> list[int]:
    centre = said[seed]
    headed = bool(cues.CAUSE_HEADING.search(centre.heading))

    def belongs(index: int, neighbour: Passage) -> bool:
        passage = said[index]
        if (
            _is_outcome(passage)
            or passage.heading != centre.heading
            or _LOOKS_AHEAD.search(passage.text)
        ):
            return False
        adjoining = abs(passage.block - neighbour.block) == 1
        in_list = (
            passage.bullet and adjoining and (neighbour.bullet or neighbour.text.endswith(":"))
        )
        chain = in_list and (headed or not centre.bullet)
        return passage.block == neighbour.block or chain or (headed and adjoining)

    start = end = seed
    while start and belongs(start - 1, said[start]) and (headed or _leads_in(said, start, seed)):
        start -= 1
    while end + 1 < len(said) and belongs(end + 1, said[end]):
        end += 1
    return list(range(start, end + 1))


def _leads_in(said: list[Passage], start: int, seed: int) -> bool:
    if _REFERS_BACK.match(said[start].text):
        return True
    earlier = said[start - 1].text
    return (
        seed - start < 2
        and len(topic(earlier)) > 4
        and ("`" in earlier or bool(cues.NAMES_FAULT.search(earlier)))
    )
