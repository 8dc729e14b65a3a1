"""The Category Classifier: a folder and a file name, from a two-sentence description."""

import re
import unicodedata
from collections.abc import Sequence

from knowledge.capture.agents.contract import AgentFailed, Classification
from knowledge.capture.agents.offline.language.words import STOP_WORDS, any_of, coverage, topic

MAX_SLUG = 50

# For each category: signs that all but settle it, then signs that only lean towards it.
_SIGNS = {
    "security-issues": (
        any_of(
            r"vulnerab\w+|(?:sql|command|shell|prompt) injection|XSS|CSRF|SSRF|CVE-\d+"
            r"|path traversal|security|exploit\w*|privilege\w*"
            r"|(?:leak|expos)\w+ (?:\w+ ){0,2}(?:secrets?|tokens?|credentials?|passwords?)"
            r"|auth\w* bypass"
        ),
        any_of(
            r"secrets?|credentials?|sanitiz\w+|redact(?:ed|ion)|attack\w*|passwords?|unescaped"
            r"|untrusted"
        ),
    ),
    "build-errors": (
        any_of(
            r"build(?:s? (?:fail|err|br)\w*)|(?:go|run|cargo|docker|the|production) build"
            r"|compil\w+|linker|bundl\w+|webpack|vite|tsc|TS\d{4}|gradle|maven|cmake|goreleaser"
            r"|hatch|pyproject\.toml|package\.json|Dockerfile|ModuleNotFoundError|ImportError"
            r"|No module named|Cannot find module|ERESOLVE|undefined reference|toolchain"
            r"|cannot borrow|no required module|mismatched types"
        ),
        any_of(
            r"builds?|install\w*|dependenc\w+|packages?|CI|versions?|configuration|release|npm"
            r"|pip|cargo|imports?|architecture|undefined:|lockfile"
        ),
    ),
    "code-quality": (
        any_of(
            r"\w{0,12}lint\w*|flake8|goconst|staticcheck|errcheck|ruff|mypy|clippy|flaky"
            r"|hard-?coded|dead code|unused|refactor\w*|code smell"
        ),
        any_of(
            r"duplicat\w+|mock\w*|tests?|assert\w*|deprecat\w+|naming|formatting|comments?"
            r"|fixtures?"
        ),
    ),
    "integration-issues": (
        any_of(
            r"APIs?|HTTPS?|CORS|webhooks?|OAuth|SDK|endpoints?|protocol|gRPC|third-party|ECONN\w+"
            r"|connection (?:refused|reset|pool)|proxy|TLS|SSL|certificates?|status [45]\d\d"
            r"|40[1345]|413|429|50[234]|MCP|DNS|ingress|CNAME|DKIM|SMTP|WebSockets?"
        ),
        any_of(
            r"requests?|responses?|servers?|clients?|remotes?|advertisement|network|time-?outs?"
            r"|upstream|database|connect\w*|library|plugins?|services?|headers?|transport|tokens?"
            r"|postgres\w*|redis|nginx|docker|sqlite"
        ),
    ),
    "workflow": (
        any_of(
            r"git (?:status|push|pull|rebase|merge|commit|checkout|stash|gc|fetch|clone)"
            r"|merge conflicts?|worktrees?|GitHub Actions|workflows?|pre-commit|CRLF"
            r"|pull requests?|action\.ya?ml|terraform (?:apply|plan|init)|crontab"
        ),
        any_of(
            r"git|branch\w*|rebase|commits?|hooks?|deploy\w*|pipeline|scripts?|shell|editor|CI|PATH"
        ),
    ),
    "logic-errors": (
        any_of(
            r"(?:Type|Key|Index|Attribute|Name|Value|Assertion|ZeroDivision|Reference"
            r"|UnboundLocal|Recursion)Error|NullPointer\w*|nil pointer|off[- ]by[- ]one|race"
            r"|deadlock|infinite loop|edge case|logic|panic\w*|time ?zones?"
            r"|concurrent \w+|mutex\w*|(?:read|write) lock|thread-safe\w*|between threads"
            r"|useEffect|(?:every|each) render|cannot construct"
        ),
        any_of(
            r"wrong|incorrect\w*|returns?|conditions?|null|nil|undefined|empty|order|state"
            r"|pars\w+|calculat\w+|compar\w+|loop|instead of|never|twice|missing|crash\w*"
            r"|silently|bug|function|checks?|only|always|stale|behaviour|slow\w*|method|exception"
            r"|\w+\.(?:py|go|[jt]sx?|rs|rb|java|kt|cs|c|cpp|php|swift|sh)"
        ),
    ),
}
_CATEGORY_FILLER = {"issu", "error", "problem", "bug"}


def rank_categories(text: str) -> dict[str, float]:
    def distinct(pattern: re.Pattern[str]) -> int:
        return min(3, len({sign.lower() for sign in pattern.findall(text)}))

    return {
        name: 2.5 * distinct(strong) + distinct(weak) for name, (strong, weak) in _SIGNS.items()
    }


def classify(description: str, categories: Sequence[str], hint: str) -> Classification:
    text = f"{description} {hint}"
    known = rank_categories(text)
    scores = {
        name: known[name] if name in known else _own_category(name, text) for name in categories
    }
    if not any(scores.values()):
        raise AgentFailed("Nothing in the problem's description points to one of the categories.")
    slug = slugify(re.sub(r" \(\S+\)$", "", description.split(". ")[0])) or slugify(hint)
    if not slug:
        raise AgentFailed("The problem's description has no words to make a file name from.")
    return Classification(category=max(scores, key=lambda name: scores[name]), slug=slug)


def _own_category(name: str, text: str) -> float:
    """A project's own category is more particular than the six, so it wins when it is named."""
    words = topic(name) - _CATEGORY_FILLER
    found = topic(text)
    if re.search(r"(?i)\b(?:slow\w*|latency|delay|N\+1|memory leak)\b", text):
        found |= topic("performance")
    return 20.0 + len(words) if coverage(words, found) == 1 else 0.0


def slugify(text: str) -> str:
    letters = (
        unicodedata.normalize("NFKD", re.sub(r"['’]", "", text)).encode("ascii", "ignore").decode()
    )
    words = [
        w
        for w in re.findall(r"[a-z0-9]+", letters.lower())
        if w not in STOP_WORDS and len(w) <= MAX_SLUG
    ]
    kept: list[str] = []
    for word in dict.fromkeys(words):
        if len("-".join([*kept, word])) > MAX_SLUG:
            break
        kept.append(word)
    while len(kept) > 1 and kept[-1] in ("not", "no", "cannot", "such", "doesnt", "fails"):
        kept.pop()
    return "-".join(kept)
