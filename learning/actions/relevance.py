"""How far an action, or a plan, concerns a lesson: from 0 to 1. Needs no database.

Each thing that the two share is a separate sign, which removes its part of the remaining doubt.
"""

from math import prod

from learning.actions.claims import Claim, Kind
from learning.actions.deeds import CHECKING, VAGUE, of_the_same_sort
from learning.actions.subjects import Subject, names_in
from learning.actions.vocabulary import GENERIC, Terms, place_of, terms_of

RELEVANT_ABOVE = 0.7
MATCHING_ABOVE = 0.8

IDENTIFIER = 0.82
QUOTED_WORD = 0.65
TOPIC_WORD = 0.5
# These two together stay below the bar: being in the right place proves nothing.
CITED_BY_NAME = 0.45
SAME_PLACE = 0.45
REMEDY_WORD = 0.25
SUREST_PLACE = 0.95


def relevance(claim: Claim, subject: Subject, *, remedy: Terms, context: str) -> float:
    done = terms_of(claim.deed)
    said = done | terms_of(claim.citation)
    names, topic = subject.names_among(said), said.intersection(subject.topic)
    places = frozenset().union(*subject.places)
    advised = (done & remedy) - GENERIC - subject.wording - places
    is_there = (
        bool((done & places) - GENERIC) or _nearness(place_of(context), subject) > MATCHING_ABOVE
    )

    if not _is_more_than_a_report(claim, subject):
        return 0
    if claim.kind == Kind.IMPLICIT:
        if not _follows_advice(claim, subject, said=said, remedy=remedy, advised=advised):
            return 0
    elif not (advised or claim.verbs & CHECKING or (done & (subject.wording | places)) - GENERIC):
        # The lesson is described, but what was done is something else.
        if not (subject.names_among(done) or " it " in f"{claim.deed} "):
            return 0

    signs = [IDENTIFIER if name.is_identifier else QUOTED_WORD for name in names]
    signs += [TOPIC_WORD] * len(topic) + [REMEDY_WORD] * len(advised)
    if not (claim.names or names or topic):
        return 0
    if signs and is_there:
        signs.append(SAME_PLACE)
    if claim.names:
        return _together([*signs, CITED_BY_NAME])
    if not names and _is_about_another(f"{claim.citation} {claim.deed}", subject, remedy):
        return _together(signs) / 2
    return _together(signs)


def match(context: str, subject: Subject, *, situation: str) -> float:
    """How well what someone is about to do fits where the error struck, or what it concerned."""
    place, said = place_of(context), terms_of(context)
    nearness = max(_nearness(place, subject), _closeness(place, place_of(situation)))
    names = subject.names_among(said)
    signs = [IDENTIFIER if name.is_identifier else QUOTED_WORD for name in names]
    signs += [TOPIC_WORD] * len(said.intersection(subject.topic))
    if signs and any((said & known) - GENERIC for known in subject.places):
        signs.append(SAME_PLACE)
    aboutness = _together(signs) / (2 if subject.names and not names else 1)
    if nearness <= MATCHING_ABOVE:
        return round(max(nearness, aboutness), 3)
    # Of the lessons of one place, that whose subject is also named comes first.
    return _together([min(nearness, SUREST_PLACE), aboutness])


def _nearness(place: Terms, subject: Subject) -> float:
    return max((_closeness(place, known) for known in subject.places), default=0)


def _closeness(one: Terms, other: Terms) -> float:
    """High when one context says all that the other does, as a fuller account of it would."""
    if not (shared := one & other):
        return 0
    less, more = sorted([len(shared) / len(one), len(shared) / len(other)])
    if less < 1 and (shared <= GENERIC or (len(shared) == 1 and less < 0.5)):
        return less
    return 0.8 * more + 0.2 * less


def _is_more_than_a_report(claim: Claim, subject: Subject) -> bool:
    """The verbs of an error's own text, as in "is not defined", tell of nothing done."""
    quotes_error = subject.wording - GENERIC <= terms_of(claim.deed)
    return not quotes_error or bool(claim.verbs - subject.wording)


def _follows_advice(
    claim: Claim, subject: Subject, *, said: Terms, remedy: Terms, advised: Terms
) -> bool:
    verbs = of_the_same_sort(claim.verbs) & remedy
    topic = said.intersection(subject.topic)
    is_on_subject = subject.names_among(said) or len(topic) >= min(2, len(subject.topic)) > 0
    is_specific = advised or topic or (of_the_same_sort(claim.verbs - VAGUE) & remedy)
    is_in_place = any((said & place) - GENERIC for place in subject.places)
    is_named = any(name.is_identifier for name in subject.names_among(said))
    return bool(verbs and is_on_subject and (is_specific or (is_named and is_in_place)))


def _is_about_another(text: str, subject: Subject, remedy: Terms) -> bool:
    """Whether it concerns another module, variable or status than the lesson does."""
    if not subject.names:
        return False
    if not any(name.is_identifier for name in subject.names):
        return True  # `yaml` cannot be told from any other word, so `redis` must be there.
    return any(not name.parts <= remedy | subject.wording for name in names_in(text))


def _together(signs: list[float]) -> float:
    return round(1 - prod(1 - sign for sign in signs), 3)
