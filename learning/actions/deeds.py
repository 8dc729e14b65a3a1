"""Whether a passage tells of something done, and of what sort."""

import re

from learning.actions.vocabulary import Terms, parts_of, terms_of

CHECKING = terms_of("check verify validate confirm ensure sure assert guard inspect audit test")
SUPPLYING = terms_of(
    "add set install declare define configure export provide supply include list create"
)
# Verbs of one sort can stand for each other when an action is compared with a lesson's advice.
_SORTS = [
    CHECKING,
    SUPPLYING,
    terms_of("pin lock upgrade downgrade bump"),
    terms_of("retry wait throttle limit backoff"),
    terms_of("handle catch caught wrap"),
    terms_of("increase raise extend"),
    terms_of("refresh renew rotate regenerate"),
    terms_of("remove delete clean prune free clear"),
    terms_of("close release stop kill"),
    terms_of("escape sanitize sanitise quote encode"),
    terms_of("convert cast parse coerce"),
    terms_of("pull rebase fetch merge"),
]
_VERBS = frozenset().union(*_SORTS) | terms_of(
    """run use make write fix update change move put keep kept take took give gave switch replace
    implement start restart enable disable load grant migrate review document rename reorder split
    pass send sent import initialize initialise await lint format reduce cache batch build apply
    follow look read compare require enforce correct"""
)
# These say that something was touched, but not that it was made safe.
VAGUE = terms_of("add create include list use make write change update move put run read look")
# How an error is come upon.
OBSERVING = CHECKING | terms_of("run start build deploy load import read look")
_NOT_DEEDS = terms_of(
    """failed crashed happened occurred recurred encountered received noticed observed reported
    returned learned mentioned named related based expected refused denied timed broke caused
    appeared triggered showed logged discussed talked wondered needed chatted asked joked complained
    argued debated considered pondered worried remembered"""
)

_WORD = re.compile(r"(?<![\w./`-])[A-Za-z][a-z]*(?:-[a-z]+)?(?![\w/`-]|\.\w| about\b)")
_DETERMINER = re.compile(r"\b(?:the|a|an|this|same|previous|last|my|our|of)\s$", re.IGNORECASE)
NEGATION = re.compile(
    r"\b(?:not|never|no|nobody|without|cannot|unable|didnt|instead of|rather than)\b|n't\b",
    re.IGNORECASE,
)
CONFIRMING = re.compile(r"\b(?:is|are|was)(?: not|n't| no longer) (?:missing|empty|null|expired)\b")
_UNDONE = re.compile(
    r"""\b(?:forg[eo]t(?:ten)?\ (?:to|about)|neglected|ignor(?:ed|ing)\ (?:it|th\w+|previous)
    |skipp(?:ed|ing)|disregard\w*|despite|(?:should|could|would)(?:\ have|'ve)|ought\ to|meant\ to
    |(?:I|we)\ (?:failed\ to|forgot)|^failed\ to|wish\ (?:I|we)|if\ only|yet\ to
    |(?:(?:did|have|had)(?:\ not|n't)|never|without)\ (?:\w+ly\ )?
      (?:appl|check|verif|validat|follow|do\b|done|us(?:e|ing)\ it)\w*
    |(?:failed|crashed|broke|hit|got|happened|occurred|saw|threw|ran\ into)\b[^,;]{0,100}\ again
    |stopped\ (?:check|verif|validat)\w*
    |still\ (?:fail|miss|broken|crash|get)\w*)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ADVISING = re.compile(r"\b(?:should|might|maybe|todo|needs? to|someone)\b", re.IGNORECASE)
INTENDING = re.compile(
    r"\b(?:will|going to|plan\w* to|about to|must|please)\b|'ll\b", re.IGNORECASE
)
_LATER = (
    r"(?:tomorrow|tonight|later|eventually|some ?day|soon|at some point|in (?:the )?future"
    r"|next (?:week|month|sprint|time|release)|(?:on|next|by) (?:mon|tues|wednes|thurs|fri)day"
    r"|in a follow-?up|(?:when|if) (?:I|we) (?:have|get|find) (?:the )?time)(?![\w'])"
)
# "I'll add it so that nothing fails later" puts nothing off.
_PUT_OFF = re.compile(
    rf"(?:{INTENDING.pattern})(?:(?!\b(?:so|and|because|before|now|avoid|prevent)\b)[^,;]){{0,150}}"
    rf"\b{_LATER}|\b{_LATER},? (?:I|we)(?:'m|'re| am| are)? ?(?:{INTENDING.pattern})",
    re.IGNORECASE,
)
_HEARSAY = re.compile(
    r"\b(?:sa(?:id|ys)|told|tells|claim(?:s|ed)|heard|thinks|reported|mentioned|apparently"
    r"|reportedly|supposedly)\b(?!.*\b(?:I|we)\b)",
    re.IGNORECASE,
)
_GIVEN_UP = re.compile(
    r"\b(?:no longer|never again)(?= (?:hard-?cod|assum|rel[yi]|guess|trust|swallow))",
    re.IGNORECASE,
)
_TAKEN_AWAY = re.compile(
    r"\b(?:remov|delet|dropp?|uninstall|unsett?|disabl|revert|comment)(?:e|e?s|ed|ing)?(?: out)?"
    r" (?:the |our |my )?(\S+)",
    re.IGNORECASE,
)
TAKING_AWAY = terms_of("remove delete drop uninstall unset disable revert")
_NOT_YET = re.compile(
    r"(?:\b(?:before|without|not?|never|forgot)|n't)\b(?:(?!\b(?:I|we)\b)[^,;:])*", re.IGNORECASE
)


def with_habits_stopped(passage: str) -> str:
    """Giving up a bad habit is a deed, though it is worded as a negation."""
    return _GIVEN_UP.sub("stopped", passage)


def taken_away(passage: str) -> Terms:
    return terms_of(" ".join(_TAKEN_AWAY.findall(passage)))


def done_first(passage: str) -> Terms:
    """Its terms, less those of what was left out or came afterwards."""
    return terms_of(_NOT_YET.sub(" ", passage))


def verbs_in(passage: str) -> list[re.Match[str]]:
    return [
        word
        for word in _WORD.finditer(passage)
        if _is_verb(word[0])
        and not _DETERMINER.search(passage, max(word.start() - 10, 0), word.start())
    ]


def deeds_in(passage: str) -> Terms:
    """Its verbs, or none if what it tells of was left undone."""
    verbs = verbs_in(passage)
    if not verbs or is_undone(passage):
        return frozenset()
    # Only what precedes the first verb negates it: "checked that it is not empty" is a deed.
    lead = re.split(r"[,;]", passage[: verbs[0].start()])[-1]
    if NEGATION.search(lead) or _ADVISING.search(lead):
        return frozenset()
    told = _HEARSAY.search(passage, verbs[0].start() - len(lead))
    if (told and told.start() <= verbs[0].start()) or _PUT_OFF.search(passage):
        return frozenset()
    return frozenset(parts_of(verb[0])[-1] for verb in verbs)


def is_undone(passage: str) -> bool:
    """Whether it is a regret, a question, or news that the error is back."""
    return passage.rstrip().endswith("?") or bool(_UNDONE.search(passage))


def of_the_same_sort(verbs: Terms) -> Terms:
    return verbs.union(*(sort for sort in _SORTS if sort & verbs))


def _is_verb(word: str) -> bool:
    parts = parts_of(word)
    if not parts or parts[-1] in _NOT_DEEDS:
        return False
    return parts[-1] in _VERBS or (len(word) > 4 and word.endswith("ed"))
