"""Phrases that show what a sentence is doing."""

import re

from knowledge.capture.agents.offline.language.verbs import BASE, GERUND, PAST
from knowledge.capture.agents.offline.language.words import any_of

_NOT = r"(?:do|does|did|is|are|was|were|wo|ca|has|have|could)(?:n['’]?t| not)"
_PRAISE = r"(?:perfect|brilliant|awesome|excellent|great|nice|bingo|sweet|yep|yes|yup|thanks)"
_TROUBLE = r"(?:error|problem|issue|warning|crash|bug)(?:e?s)?"

BREAKAGE = any_of(
    r"fail(?:s|ed|ing|ures?)?|broken?|breaks|breaking(?! change)|crash\w*|bugs?|regress\w+|flak\w+",
    r"hang(?:s|ing)?|freez\w+|stuck|slow\w*|delay|lag\w*|leak\w*|panic\w*|deadlock\w*|segfault\w*",
    r"times? out|timed out|timing out|throw(?:s|ing)|corrupt\w*|vulnerab\w+|race condition|OOM\w*",
    rf"(?:{_NOT}|not|stopped|no longer|never) (?:\w+ly )?(?:work|load|start|show|render|build"
    r"|compil"
    r"|updat|run|appear|connect|respond|fir|trigger|sav|pass|display|open|get|see|find|handl)\w*",
    r"(?:get|gets|got|getting|see|seeing|shows?|showing|gives?|giving|returns?|returning|has|have"
    r"|answer(?:s|ed)|returned|hit|hitting|into|with)"
    r"(?: [\w-]+){0,3} (?:errors?|exceptions?|warnings?|issues|[45]\d\d)",
    r"(?:this|these|following) (?:errors?|exceptions?|warnings?)|wrong|incorrect\w*|silently",
    r"(?:noticed|found|there['’]s|is) an? (?:\w+ )?(?:issue|problem)|an issue (?:that|where)"
    r"|(?:is|are)n['’]?t \w+ing|(?:do|does)n['’]?t(?: \S+){1,8} (?:properly|correctly)|off by"
    r"|blows up|(?:infinite|in a|redirect) loop|dies|died"
    r"|CrashLoop\w+|rejected|garbled"
    r"|duplicated|never (?:stops|ends|finishes|returns)|(?:finds|does|shows|returns) nothing",
    r"(?:days?|hours?) (?:too )?(?:early|late|off|behind|ahead)",
    r"(?:is|are|was|were|goes|comes? back) (?:missing|blank|empty|lost|ignored)|twice",
    r"too (?:large|big|small|high|low|many)|disconnects|loses|(?:connection|request)s? drops?"
    r"|(?:has|have) stopped|disappear\w*|flicker\w*|(?:return|serv|show)\w+ stale",
)
ODDITY = any_of(
    rf"{_NOT}|cannot|never|instead of|even (?:though|when|if)|but|only|always|missing"
    r"|unexpected\w*",
    r"errors?|issues?|problem|duplicat\w+|stale|caus\w+|no longer|anymore|should|without|too \w+",
)
STILL_FAILING = any_of(
    r"still (?:\w+ ){0,2}(?:fail\w*|broken?|slow|get\w*|see\w*|not|no|\w+n['’]?t|the same|happen\w*"
    r"|errors?|crash\w*|hang\w*|there|throw\w*|show\w*|say\w*|return\w*|occur\w*|wrong|empty"
    r"|\d{3})",
    r"^still|there['’]?s still|same (?:error|problem|issue|result|thing|failure)|^nope",
    rf"(?:that|this|it) {_NOT} (?:help|work|fix|solve|change|do)\w*|^{_NOT} (?:help|work)\w*",
    r"no (?:luck|change|difference|effect|dice)|nothing (?:obvious|changed)|persists?"
    r"|made it worse",
    r"(?:fails|failed|failing|broke|broken|happened) again|now (?:i get|i'm getting|it fails)",
    r"(?:worked|helped|fixed it|went away|fine)(?: \w+){0,5},? (?:but|then|until)"
    r"(?: \S+){1,6} (?:again|back|returned)",
    rf"(?:{_TROUBLE}|it)(?:['’]s| is| are| came| comes) back(?! to| up)"
    r"|(?:showed up|appeared) again|spoke too soon",
    r"(?:stayed|remained) (?:wrong|broken|slow|red|empty|the same)"
    r"|it(?:['’]s| is) the same(?=\W*$)",
)
CONFIRMATION = any_of(
    r"(?:that|this|it)(?: \w+)? (?:worked|works|fixed|solved|did it|did the trick|was it|helped)",
    r"(?:works|working|passes|passing|pass|fixed|green|loads|builds|fine|good) (?:now|again)",
    r"(?:compiles|runs|running|starts|renders|connects|succeeds) (?:now|again|fine)|did the trick",
    r"now (?:it )?(?:works|passes|compiles|builds|runs|loads)|^(?:works|worked|fixed|solved)"
    r"|works (?:great|perfectly|fine)",
    r"(?:error|problem|issue|warning|crash)s? (?:is |are |has |have )?(?:gone|went away|stopped)",
    r"(?:problem|issue) (?:is )?(?:solved|fixed|resolved)|all (?:green|(?:tests )?pass\w*)",
    r"no more (?:errors|crashes|failures)|(?:is|are|went) green|(?:tests?|build|CI) pass(?:es|ed)?",
    rf"^(?:{_PRAISE}\W+)+(?:it |that )?(?:boots|compiles|builds|runs|starts|loads|passes|works)",
    rf"^{_PRAISE}\W+(?:just|only|no)(?: [\w-]+){{1,6}} now\W*$",
    r"(?:(?:have|has)n['’]?t (?:seen|had|happened|crashed|failed|come)|no \w+)(?: \w+){0,4} since"
    r"(?=\W*$)|(?:that|this|it) (?:sorted|cured|nailed|resolved) it|back to normal|back up now",
    r"(?:stays?|match(?:es)?|shows? up|appears?|arrives?|(?:go|come)e?s? through|succeeds?|saves?"
    r"|completes?|finish(?:es)?|connects?|resolves?|deploys?|installs?|(?:up|down)?loads?|renders?"
    r"|updates?|refresh(?:es)?|opens?|starts?)"
    r"(?:(?: \w+){0,4} (?:now|as expected)| fine)(?=\W*$|,)|stayed (?:up|stable|connected|green)",
    r"showed up|(?:(?:went|came) through|succeeded)(?=(?: now| this time)?\W*$|,)",
    r"(?:ran|run|runs) (?:fine|clean(?:ly)?)(?! (?:on|when|yesterday|in|with|until))",
)
# The same verbs that tell of a good outcome tell of a bad one when this is their subject.
TROUBLE_SHOWS = any_of(
    rf"(?:{_TROUBLE}|exceptions?|[45]\d\ds?|(?:another|new) \w+) "
    r"(?:show(?:ed|s)? up|appears?|stays?|comes? through|opens?|starts?)"
)
NAMES_CAUSE = any_of(
    r"root cause|caused by|culprit|due to|stems from|comes from|the (?:\w+ )?(?:cause|reason)",
    r"the (?:\w+ )?(?:issue|problem|bug|failure)(?: here)? (?:is|was)(?! (?:now )?(?:fixed|clear))",
    r"(?:happen|occur|fail|break|broke|crash|error|is|was)\w* because|(?:was|were) causing",
    r"error(?: message)? (?:indicates|suggests|means|occurs|happens)|turn(?:s|ed) out",
    r"(?:that|this|which)(?:['’]s| is| was) why|found (?:a|the) (?:\w+ )?(?:bug|weakness|issue"
    r"|problem)|(?:that|this) (?:happens|occurs) when",
    r"(?:was|were) the (?:problem|issue)(?=[.!:])|it was(?: \S+){1,6} all along",
)
ONLY_A_PLACE = re.compile(r"The \w+ is (?:in|at|on) `[^`]+`\W*")
EXPLAINS = any_of(
    r"because|since|caus(?:es|ed|ing)|which means|meaning|this means|leads? to|result(?:s|ing) in",
    r"(?<=, )so|rather than|so (?:the|it|when|that|every|any|a|they)|therefore|as a result|but"
    r"|while|whereas|instead of",
)
NAMES_FAULT = any_of(
    rf"{_NOT}|cannot|never|no longer|missing|lacks?|(?:and|with|has) no|without|only|defaults?"
    r"|expects?|requires?",
    r"hard-?coded|mismatch\w*|race|stale|wrong|incorrect\w*|invalid|deprecated|removed in|renamed",
    r"assum\w+|ignor\w+|silently|twice|corrupt\w*|differen\w+|outdated|unused|conflict\w*|typo",
    r"overwrit\w+|block(?:s|ing)|always|was (?:\w+ing|being)|were \w+ing|exceed\w*"
    r"|has (?:\w+ ){0,2}issues",
)
HEDGE = any_of(
    r"might|maybe|perhaps|possibl[ey]|could be|may be|likely|probably|suspects?|suggests"
)
SUCCESS = any_of(
    r"(?:tests?|checks?|lint|build|CI|everything|all)(?: \w+){0,3} (?:pass\w*|green|succe\w+"
    r"|clean)",
    r"(?:should|will) (?:now )?(?:fix|resolve|work|pass|address)|0 issues|is working|is fine",
    r"committed|pushed|verification|verified|ready",
)
ADVICE = any_of(
    r"to (?:prevent|avoid) (?:this|that|it|similar|future|the same)|in (?:the )?future|next time",
    r"going forward|from now on|^always|^never(?! mind)|^make sure|^remember|^be careful|^avoid"
    r"|^consider",
    r"best practice|keep in mind|rule of thumb|^if you (?:need|want|ever|add|change)|lesson",
    r"a (?:better|proper|long-term|permanent) (?:fix|solution)"
    r"|so (?:it|this) (?:can't|cannot) recur",
    r"as a (?:general )?rule|^in general|to catch (?:this|it|these)"
    r"|(?:would|will) (?:have )?(?:catch|caught|prevent(?:ed)?) (?:this|it|that)",
    r"^any(?: [\w-]+){1,10} (?:needs|must|should)",
)
INSTRUMENTS = any_of(
    r"debug(?:ging)? (?:\w+ )?(?:log\w*|output|prints?|code|statements?|lines?|info\w*)",
    r"(?:add|adding|some|more|quick|temporary) (?:\w+ )?(?:debug\w*|timing|tracing"
    r"|instrumentation)",
    r"trace (?:file|support)|trace` support|(?:to|and) (?:see|figure out|find out) (?:what|where"
    r"|why)",
)
TELLS_FIX = any_of(
    r"(?:fixed|solved|resolved)(?: \w+){0,3} (?:by|with)"
    r"|the (?:\w+ )?(?:fix|solution|workaround) (?:is|was)",
    r"what (?:fixed|solved|worked)|(?:fixed|solved|resolved) (?:it|this|that|the \w+)"
    r"|did the trick|(?:sorted|cured) (?:it|this|that)",
    r"figured it out|ended up|worked around|to fix (?:it|this)|(?:had|needed) to",
)
DID_CHANGE = re.compile(rf"^\W*(?:(?:I|we)(?:['’]ve| have)?(?: \w+)? )?(?:{PAST})\b\S* \S", re.I)
ORDERS_CHANGE = re.compile(rf"^\W*(?:{BASE}|{GERUND}|run) \S", re.I)
DESCRIBES_CHANGE = any_of(
    r"now (?:\w+ly )?\w+s|now \w+ly|will now|(?:is|are) now|it now"
    r"|the (?:\w+ )?(?:fix|solution|change)e?s?(?: is| was|:| requires)",
    r"^this (?:way|ensures|tells|allows|prevents|avoids|keeps|lets|fixes|handles|matches|will"
    r"|should)",
    r"^(?:this|these) (?:changes?|fix|modifications?|updates?|approach)|^with (?:this|these) \w+",
    r"needs? to be \w+ed|(?:has|have) been \w+ed",
)

CAUSE_HEADING = any_of(
    r"cause|^why$|why (?:\w+ ){1,3}(?:happen|fail|br[eo]|occur)\w*|diagnosis"
    r"|what(?:['’]s| was| is| went)? (?:happen\w*|wrong|going on)"
)
PROBLEM_HEADING = any_of(r"problems?|issues?|bugs?|symptoms?|context|before")
FIX_HEADING = any_of(r"fix(?:es|ed)?|solution|resolution|changes?d?|after")
ADVICE_HEADING = any_of(r"prevent\w*|lessons?|recommendations?|takeaways?|going forward")
