"""Choosing which of a conversation's episodes to document."""

from knowledge.capture.agents.contract import NothingSolved
from knowledge.capture.agents.offline.evidence.episodes import Episode, split_episodes
from knowledge.capture.agents.offline.evidence.findings import Findings
from knowledge.capture.agents.offline.evidence.investigation import NO_PROBLEM, investigate
from knowledge.capture.agents.offline.evidence.prompts import pasted_failure
from knowledge.capture.agents.offline.language import cues
from knowledge.capture.agents.offline.language.words import TROUBLE_WORDS, coverage, terms, topic
from knowledge.capture.transcripts.conversation import Conversation

MIN_RELEVANCE = 0.25
MAX_EPISODES = 40


def hinted_episodes(episodes: list[Episode], hint: str) -> list[Episode]:
    """Those that match the hint about equally well, best first; none if it matches nothing."""
    if not hint.strip():
        return []
    # On equal words, a reported problem is likelier meant than a request or a stray failure.
    request = 0.65 if _speaks_of_trouble(hint) else 0.85
    scored = [
        (e.relevance(hint) * (1.0 if e.strength else 0.85 if e.incidental else request), e)
        for e in episodes
    ]
    scored.sort(key=lambda pair: -pair[0])
    return [e for score, e in scored if score >= max(MIN_RELEVANCE, 0.85 * scored[0][0])]


def find_solved_problem(conversation: Conversation, hint: str) -> Findings:
    episodes = split_episodes(conversation)
    hinted = hinted_episodes(episodes, hint)
    solved: list[tuple[float, Findings]] = []
    reasons: list[tuple[int, str]] = []
    last_id = max((entry.id for entry in conversation.entries()), default=0)
    for episode in hinted[:MAX_EPISODES] or episodes[-MAX_EPISODES:]:
        try:
            findings = investigate(episode, hinted=episode in hinted and _is_named(episode, hint))
            _refuse_if_it_came_back(episode, findings, episodes)
        except NothingSolved as reason:
            reasons.append((episode.strength * (str(reason) != NO_PROBLEM), str(reason)))
        else:
            place = 6 * episode.relevance(hint) if hinted else episode.opening.id / (last_id + 1)
            solved.append((_merit(episode, findings) + place, findings))
    if not solved:
        raise NothingSolved(max(reasons, key=lambda pair: pair[0], default=(0, NO_PROBLEM))[1])
    return max(solved, key=lambda pair: pair[0])[1]


def _refuse_if_it_came_back(episode: Episode, findings: Findings, episodes: list[Episode]) -> None:
    failure = findings.symptom.failure
    if failure is None or findings.verification.verified:
        return
    for later in episodes:
        if later.opening.id > episode.work[-1].id and later.opening.kind == "prompt":
            again = pasted_failure(later.opening)
            if again and failure.resembles(again) and again.resembles(failure):
                raise NothingSolved("A fix was applied, but the same error came back later.")


def _speaks_of_trouble(hint: str) -> bool:
    return bool(
        terms(hint) & TROUBLE_WORDS or cues.BREAKAGE.search(hint) or cues.NAMES_FAULT.search(hint)
    )


def _is_named(episode: Episode, hint: str) -> bool:
    """A hint that only names a feature does not ask for the failures met while building it."""
    errors = " ".join(failure.headline for _, failure in episode.failures())
    quotes_error = coverage(topic(hint), topic(errors)) >= 0.6
    return episode.relevance(hint) >= 0.5 and (quotes_error or _speaks_of_trouble(hint))


def _merit(episode: Episode, findings: Findings) -> float:
    """How much there is to learn from it."""
    return (
        0.7 * episode.strength
        - 2.0 * episode.incidental
        + 1.0 * bool(findings.symptom.failure)
        + 2.0 * bool(findings.cause)
        + 0.5 * findings.verification.verified
        + 0.5 * bool(findings.attempts)
    )
