"""Turning what was said in a chat into what a doc would say, by cutting words, not adding."""

import re
from functools import lru_cache

from knowledge.capture.agents.offline.language.markup import capitalise, without_code
from knowledge.capture.agents.offline.language.verbs import BASE, BASE_OF, GERUND, PAST
from knowledge.capture.agents.offline.language.words import any_of, topic

_TROUBLE = r"(?:issue|problem|bug|cause|culprit|error|weakness|failure|reason)s?"
_OPENER = re.compile(
    r"^(?:\.{2,} |[^\w`*\"'(.~/$<\[-]+"
    r"|(?:ah+a?|oh|hm+|ok(?:ay)?|yes|yeah|yep|no|right|great|perfect|excellent|good|nice|done|wait"
    r"|interesting|actually|sure|certainly|exactly|indeed|so|now|well|hey|hi|fixed|confirmed|thanks"
    r"|found it|got it|i see|i understand|(?:good|great|nice) (?:catch|point|question|news)|also"
    r"|you'?re (?:\w+ )?(?:right|correct)|you are (?:\w+ )?(?:right|correct)|sorry|that makes sense"
    r"|weird|honestly|however|first|next|finally|anyway|all good|that'?s it)(?:[,!:.]| [—–-]|—) *"
    rf"|(?:now )?(?:i(?: can|'ve| have)? )?(?:see|found|identified|understand) (?:the|a|an|one) "
    rf"(?:\w+ ){{0,2}}{_TROUBLE}(?: now| here)?(?::| [—–-]|—) *"
    r"|(?:now )?(?:i|we)(?: can|'ve| have| also)? (?:see|noticed?|think|believe|suspect|confirmed"
    # "I found the files" is no statement once its first words are gone.
    r"|found(?= that| .{0,120}?(?:\b(?:is|are|was|were|has|does|\w+ed)|n't) )"
    r"|realized?) (?:that |(?=the |there|it |we |this |`|when))"
    r"|(?:it )?(?:looks|seems|appears) (?:like |that |(?=the ))"
    r"|(?:it )?turn(?:s|ed) out,? (?:that )?"
    r"|(?:looking at|based on|after (?:looking|reviewing|examining)) [^,]{1,70}(?:,| [—–-]) "
    r"|(?:hey|hi|ok(?:ay)?) (?=so |my |the )|(?:post-?mortem|til|fyi|psa|bug): *"
    r"|(?:(?:quick )?note|heads[- ]up|for (?:the record|future reference))"
    r"(?: (?:for|to) [\w ]{1,40})?: *"
    r"|it was [\w ]{1,40} all along: *"
    r"|\((?:low|medium|high)\) "
    r"|(?:eventually|in the end|after (?:some|much|a lot of|more) digging),? "
    r"|(?:first|then|next|finally) (?=(?:i|we) )"
    r"|(?:but|and|so|now) (?!that\b))+",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"(?:[,;:]| [—–-]|—) *(?:so |and |but |then )?(?:let me|let's|I'll|I'm|I will|I need to"
    r"|I can|want me|can you|could you|please|any idea|why\?|what)(?!\w).*",
    re.IGNORECASE,
)
_REWORDINGS = (
    (re.compile(rf"^We (?:also |then )?(?=(?:{BASE}) (?:the|an?|`))"), ""),
    (
        re.compile(
            r"(?:(?<=error)|(?<=issue)|(?<=problem)) (?:that )?you(?:'re| are|'ve"
            r"| were)? (?:encounter|see|saw|gett|experienc|hit|report)\w*"
        ),
        "",
    ),
    (re.compile(r"(?<=\S) currently(?= \w+s )"), ""),
    (re.compile(r"(?<![\w`/-])(?:your|my|our)(?= (?!own))"), "the"),
    (
        re.compile(
            r"\b[Yy]ou(?:'re| are) (?=missing|using|calling|passing|importing|mutating|comparing"
            r"|iterating|reading|writing|returning|creating|holding|modifying|sending)"
        ),
        "the code is ",
    ),
    (
        re.compile(r"\b[Yy]ou(?:'ve| have)? (?=specified|defined|declared|configured|imported)"),
        "the code ",
    ),
    (re.compile(r"^(?:Your|My|Our|my|our)(?= (?!own))"), "The"),
    (
        re.compile(
            rf"^(?:I|We|we|i)(?:'ve| have)?(?: also| now| just| then)? (?=(?:{PAST}) (?!yesterday))"
        ),
        "",
    ),
    (re.compile(r",? (?:as follows|like (?:this|so)|with the following|below|here)[:.]?$"), ""),
)
_CHAT = any_of(
    r"(?-i:I)(?:'m|'ll|'ve|'d)?(?!/)|let me|let's|lets|me|want me|would you|do you|can you"
    r"|could you",
    r"you'?re (?:\w+ )?right|here'?s|here is|here are|apolog\w+|sorry|thanks?|please|feel free",
    r"\*SEARCH/REPLACE blocks?\*|we discussed|good (?:catch|point|idea|question)|we'll"
    r"|the user (?:wants|is asking|asked)|hope",
)
_INTENT = re.compile(
    r"(?:^|[,;] (?:so |and )?| [—–-] |— ?)(?:now |to fix (?:this|it|that),? |first,? )?"
    r"(?:let me|let's|i'll|i will|i need to|i should|i'm going to|we'll|we (?:can|should|need to)"
    r"|you (?:can|should|need to|could)|you'll need to|i'm|i am|try|(?:just )?need to"
    r"|the (?:[\w-]+ ){0,2}(?:fix|solution|approach) (?:is|was|would be) to)"
    r"(?: also| now| just| simply| first| try(?: to)?| a different approach -)* "
    rf"(?:fix (?:this|it|that)(?: \w+)? by )?({BASE}|{GERUND}|run|running) (.+)",
    re.IGNORECASE,
)
_TRIAL = re.compile(r"(?i)try (?:(?!check|look|read|print|logg|ask|search)\w+ing |`)")
_SAYS_NOTHING = topic(
    "accordingly both case change code correctly file function handle implementing list method "
    "properly remaining scenario start task test todo two"
)
_EMPTY_OBJECT = re.compile(
    r"(?:it|this|that|them|these|those|both|all|the)(?: [\w-]+){0,2}(?: now| too| first)?\W*$"
    r"|the \S+ (?:file|method|function|test)(?: in the \S+ \w+)?\W*$"
)


def reword(sentence: str) -> str:
    """The sentence without its greeting, its "let me…" tail and its possessives."""
    text = _OPENER.sub("", sentence.replace("’", "'"))
    tail = _TRAILER.search(text)
    if tail and text[: tail.start()].count("`") % 2 == 0:
        text = text[: tail.start()]
    for pattern, replacement in _REWORDINGS:
        text = pattern.sub(replacement, text)
    text = re.sub(r" +[:;]-?[()D]$", "", text)
    if text.count("**") % 2:
        text = text.replace("**", "")
    if text.count("*") == 1:
        text = re.sub(r"(?<=[a-z])\*(?=\.?$)", "", text)
    return capitalise(re.sub(r"!$", ".", text.strip()))


@lru_cache(maxsize=4096)
def statement(sentence: str) -> str:
    """The sentence as a doc would state it, or nothing if it is only conversation."""
    text = reword(sentence)
    if text.endswith("?") or _CHAT.search(without_code(text)):
        return ""
    return text if len(text.split()) >= 3 or "`" in text else ""


@lru_cache(maxsize=4096)
def instruction(sentence: str) -> str:
    """The change that the sentence announces, as an order: "I'll pin it" gives "Pin it"."""
    match = _INTENT.search(_OPENER.sub("", sentence.replace("’", "'")))
    if not match or _EMPTY_OBJECT.match(match[2]) or sentence.startswith("If "):
        return statement(sentence) if _TRIAL.match(reword(sentence)) else ""
    verb = BASE_OF.get(match[1].lower(), "run")
    if "`" not in match[2] and (verb == "run" or len(topic(match[2]) - _SAYS_NOTHING) < 1):
        return ""
    rest = match[2]
    if match[1].lower().endswith("ing"):
        rest = re.sub(rf"\band ({GERUND})\b", lambda also: f"and {BASE_OF[also[1]]}", rest)
    return statement(f"{verb} {rest}")
