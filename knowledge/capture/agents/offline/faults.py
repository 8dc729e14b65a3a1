"""Well-known kinds of fault, each with the habit that prevents it."""

import re
from dataclasses import dataclass

from knowledge.capture.agents.offline.language.words import any_of

_LINT_RULE = (
    r"(?-i:[EFW]\d{3}|SA\d{4})|goconst|errcheck|staticcheck|gosec|unparam|gocritic|revive|eslint\S*"
)

# Traps that any new code can fall into, and that neither a compiler nor a linter points out.
_GENERAL = {
    "async",
    "encoding",
    "injection",
    "locking",
    "n-plus-one",
    "race-condition",
    "render-loop",
    "resource-leak",
    "symlinks",
    "time-zones",
    "timeouts",
    "unbounded-load",
}


@dataclass(frozen=True)
class Fault:
    tag: str
    signs: re.Pattern[str]
    habit: str  # "{place}" stands for the file that was fixed.

    @property
    def is_general(self) -> bool:
        return self.tag in _GENERAL


def _fault(tag: str, signs: str, habit: str) -> Fault:
    return Fault(tag, any_of(signs), habit)


# The more particular kinds come first. A sign must be one that no other kind of fault shows.
FAULTS = (
    _fault(
        "symlinks",
        r"symlink\w*|symbolic links?",
        "Resolve symlinks on both sides before comparing paths in {place}.",
    ),
    _fault(
        "line-endings",
        r"CRLF|line endings?",
        "Fix the line endings in `.gitattributes`, so that no checkout changes them.",
    ),
    _fault(
        "time-zones",
        r"time ?zones?|offset-naive|naive datetimes?|daylight saving",
        "Keep times in {place} zone-aware, and test them in a zone other than UTC.",
    ),
    _fault(
        "encoding",
        r"Unicode(?:De|En)codeError|codec can't|mojibake|byte order mark",
        "Name the encoding wherever {place} reads or writes text, and test with non-ASCII input.",
    ),
    _fault(
        "cors",
        r"CORS|Access-Control-Allow-\w+",
        "Allow each new origin, method or header in the CORS settings in the change that starts "
        "using it.",
    ),
    _fault(
        "injection",
        r"(?:sql|command|shell) injection|XSS|path traversal",
        "Validate or escape outside input where it enters {place}, and keep a test with a hostile "
        "value.",
    ),
    _fault(
        "circular-import",
        r"circular (?:import|dependency)|import cycle",
        "Keep imports running one way: move what {place} shares into a module that imports "
        "neither side.",
    ),
    _fault(
        "n-plus-one",
        r"N\+1",
        "Assert the number of queries in a test of {place}, so that a query per row shows up.",
    ),
    _fault(
        "locking",
        r"concurrent map \w+|ConcurrentModificationException|(?:without|only) (?:\w+ ){1,3}lock",
        "Hold the exclusive lock for every write to state that {place} shares between threads.",
    ),
    _fault(
        "unbounded-load",
        r"(?:loads?|reads?|loading|reading) (?:\w+ ){1,4}into memory",
        "Stream or batch whatever grows with the data in {place}, and test with the largest input.",
    ),
    _fault(
        "quadratic-time",
        r"quadratic|O\(n(?:\^2|²)\)",
        "Time {place} on ten times the usual input; a scan inside a loop hides at small sizes.",
    ),
    _fault(
        "mutation-in-loop",
        r"changed size during iteration|iterating over \S+ while",
        "Do not add to or remove from a collection while looping over it; filter it, or loop over "
        "a copy.",
    ),
    _fault(
        "render-loop",
        r"new (?:object|array|function) on (?:every|each) render|Too many re-renders",
        "List only primitive or memoized values as an effect's dependencies.",
    ),
    _fault(
        "missing-directory",
        r"(?:n't|not) create (?:the )?parent director\w+",
        "Test {place} on a fresh machine or an empty home folder, where no directory exists yet.",
    ),
    _fault(
        "race-condition",
        r"race condition|data race|races? (?:with|between)|deadlock\w*",
        "Run the tests of {place} repeatedly and in parallel; one passing run does not rule out a "
        "race.",
    ),
    _fault(
        "migrations",
        r"(?:missing|pending|unapplied) migrations?|no such (?:column|table)"
        r"|(?:column|relation) \S+ does not exist",
        "Ship each schema change with its migration, and apply it before the code that needs it.",
    ),
    _fault(
        "hardcoded-value",
        r"hard-?coded",
        "Do not tie {place} to a value that holds in one place only; derive it, or create it in "
        "the test.",
    ),
    _fault(
        "missing-dependency",
        r"ModuleNotFoundError|No module named|Cannot find (?:module|package) '[^.]\S*",
        "Declare a package in the project's manifest in the change that first imports it, and try "
        "a clean install.",
    ),
    _fault(
        "dependency-version",
        r"peer dep\w*|ERESOLVE|version (?:conflict|mismatch)|incompatible versions?"
        r"|breaking changes?",
        "Pin the versions that work together, and read the changelog before raising one.",
    ),
    _fault(
        "configuration",
        r"(?:unknown|unrecognized|unsupported|invalid) (?:field|key|option|property)"
        r"|field \S+ not found|missing \S+ configuration",
        "Check settings in {place} against the documentation of the tool's installed version, and "
        "load the file locally before pushing.",
    ),
    _fault(
        "environment-variables",
        r"(?:env(?:ironment)? var\w*)(?: \S+){0,3} (?:not set|missing|unset|empty)|missing env\w*",
        "Check required environment variables at start-up, and name the missing one in the error.",
    ),
    _fault(
        "timeouts",
        r"waits? (?:indefinitely|forever)|no timeout|timeout by default|default timeout",
        "Give every network call in {place} its own timeout; do not rely on the library's default.",
    ),
    _fault(
        "resource-leak",
        r"(?:memory|connection|goroutine|descriptor) leaks?|never (?:closed|released)"
        r"|too many (?:open files|connections|clients)|pool (?:\w+ )?exhausted",
        "Release what {place} opens on every path out, including errors.",
    ),
    _fault(
        "null-value",
        r"NoneType|nil pointer|NullPointerException|NullReferenceException"
        r"|propert(?:y|ies) of (?:undefined|null)",
        "Test {place} with the value absent, not only with it present.",
    ),
    _fault(
        "async",
        r"(?:missing|without|forgot(?:ten)?(?: to)?) `?await|(?:not|never|n't) (?:being )?awaited",
        "Turn on the linter's rule for calls that are never awaited.",
    ),
    _fault(
        "caching",
        r"stale cache|cache (?:\w+ ){0,2}(?:stale|invalidated)|cache key",
        "Invalidate the cache in {place} wherever its source changes, and put every input in its "
        "key.",
    ),
    _fault(
        "working-directory",
        r"(?:relative to|depends? on|assumes?|from|different|wrong) (?:\w+ ){0,2}"
        r"(?:(?:current|working) directory|cwd)|os\.Chdir",
        "Do not let {place} depend on the working directory; run it from a subfolder too.",
    ),
    _fault(
        "off-by-one",
        r"off[- ]by[- ]one|index out of (?:range|bounds)|IndexError",
        "Test {place} at the edges: empty, one item, and exactly the limit.",
    ),
    _fault(
        "swallowed-error",
        r"silently (?:ignor|swallow|discard|fail|return|drop|skip)\w*|swallow\w+",
        "Return or log each error in {place}; an empty result must not stand in for a failure.",
    ),
    _fault(
        "mocks",
        r"mock\w*(?: \S+){0,4} (?:doesn't|does not|missing|outdated|no longer)",
        "Update the mocks in {place} in the change that alters what they imitate.",
    ),
    _fault(
        "permissions",
        r"EACCES|permission denied(?! \(publickey)|executable bit",
        "Set the owner and mode where the file is created, and test as the user that really runs "
        "it.",
    ),
    _fault(
        "port-conflict",
        r"EADDRINUSE|address already in use|port is already allocated",
        "Stop the server on exit, or let it pick a free port.",
    ),
    _fault(
        "lint",
        _LINT_RULE,
        "Lint {place} from the editor or a pre-commit hook, so that this rule speaks up before CI "
        "does.",
    ),
    _fault(
        "undefined-name",
        r"NameError|UnboundLocalError|ReferenceError",
        "Lint {place} for undefined names before committing; this error otherwise waits until the "
        "line runs.",
    ),
)


def faults_in(text: str) -> list[Fault]:
    return [fault for fault in FAULTS if fault.signs.search(text)]


def is_lint(error: str) -> bool:
    return any(fault.tag == "lint" for fault in faults_in(error))
