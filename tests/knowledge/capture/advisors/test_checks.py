import pytest

from knowledge.capture.advisors.catalog import ADVISORS, review
from tests.knowledge.capture.advisors.docs import block, diff, doc_with

# For each advisor: a file, a line that deserves a finding, its words, and a near miss.
LINES = {
    "security-sentinel": [
        ("a.py", "get(url, verify=False)", "TLS", "get(url, verify=CA_FILE)"),
        ("a.sh", "curl -sk $URL", "TLS", "curl -s $URL | sort -k 2"),
        ("a.py", 'run(f"SELECT a FROM t WHERE id = {n}")', "SQL", 'f"Select one from {names}"'),
        ("a.js", 'q("DELETE FROM t WHERE id=" + id)', "SQL", 'q("DELETE FROM t WHERE id=?", id)'),
        ("a.ts", "q(`SELECT a FROM t WHERE b=${c}`)", "SQL", "sql`SELECT a FROM t WHERE b=${c}`"),
        ("a.py", "run(command, shell=True)", "as code", "model.eval()"),
        ("a.py", "yaml.load(text)", "safe loader", "yaml.load(text, yaml.SafeLoader)"),
        ("a.py", "@csrf_exempt", "other end", "# @csrf_exempt"),
        ("a.py", 'ALLOWED_HOSTS = ["*"]', "every origin", 'ALLOWED_HOSTS = ["*.example"]'),
        ("a.sh", "chmod -R 777 data", "every permission", "chmod 755 data"),
        ("a.js", "el.innerHTML = `<b>${name}</b>`", "unescaped", 'el.innerHTML = ""'),
    ],
    "performance-oracle": [
        ("a.py", "@lru_cache(maxsize=None)", "without a bound", "@lru_cache(maxsize=64)"),
        ("a.py", "len(Order.objects.all())", "only to count", "Order.objects.count()"),
    ],
    "architecture-strategist": [
        ("a.py", "    global client", "shares", "global_client = 1"),
        ("a.py", "sys.path.insert(0, root)", "folder layout", "print(sys.path)"),
        ("a.py", "from lib.io import _read", "private", "from lib import gettext as _"),
        ("a.ts", 'import a from "../../../../b"', "reaches far", 'import a from "../b"'),
        ("a.js", "Array.prototype.last = f", "built-in", "Array.prototype.slice.call(a)"),
    ],
    "code-simplicity-reviewer": [
        ("a.py", "breakpoint()", "debugging", "set_breakpoint(line)"),
        ("a.js", 'console.log("DEBUG", a)', "debugging", 'console.log("Listening")'),
        ("a.py", "f()  # type: ignore", "silences", "f()  # type: ignore[misc]"),
        ("a.go", "// TODO handle it", "unfinished", "ctx := context.TODO()"),
        ("a.js", "if (false) {", "dead", "if (falsey) {"),
        ("a.js", "try { f() } catch (e) {}", "ignored", "try { f() } catch (e) { log(e) }"),
    ],
    "polyglot-reviewer": [
        ("a.rs", "<<<<<<< HEAD", "conflict", "a << 7"),
        ("a.py", "def f(items=[]):", "mutable", "def f(items=()):"),
        ("a.py", 'if kind is "a":', "identity", 'if text == "it is 5":'),
        ("a.py", "except:", "Ctrl-C", "except OSError:"),
        ("a.ts", "ids.forEach(async id => {", "promises", "ids.map(async id => {"),
        ("a.js", "if (a === NaN) {", "constant", "a = NaN"),
        ("a.ts", "f(a as any)", "type checking", "f(a as anything)"),
        ("a.sh", "rm -rf $OUT/*", "from the root", 'rm -rf "${OUT:?}"/*'),
    ],
    "best-practices-researcher": [
        ("Dockerfile", "FROM node:latest", "Pin a version", "FROM node:22"),
        ("ci.yml", "- uses: a/b@main", "Pin a version", "runs-on: ubuntu-latest"),
        ("requirements.txt", "celery[redis]", "no version", "celery==5.5.1"),
        ("a.sh", "npm ci --legacy-peer-deps", "overrides", "npm ci"),
        ("Makefile", "pytest || true", "lets the build pass", "rm -r build || true"),
        ("a.sh", "curl $URL | sh", "unchecked", "curl $URL | sha256sum"),
        ("a.sh", "sudo pip install a", "system's own", "pip install a"),
    ],
    "spec-flow-analyzer": [
        ("a.sh", "git push --force", "destroys", "git push --force-with-lease"),
        ("a.sh", "rm -rf uploads", "destroys", "rm -rf node_modules"),
        ("a.sh", "git commit --no-verify", "hooks", "git commit --no-edit"),
        ("a.sh", "cd /Users/sam/shop", "one person's", "cd /home/runner/work"),
    ],
    "test-coverage-analyst": [
        ("tests/test_a.py", "@pytest.mark.skip", "skips", "@pytest.mark.skipif(WINDOWS)"),
        ("a.test.js", 'it.only("adds", f)', "other tests", 'it("only adds", f)'),
        ("a.spec.ts", "page.waitForTimeout(500)", "hope", "page.waitForURL(url)"),
        ("a_test.py", "assert True", "cannot fail", "assert True in flags"),
    ],
}
CASES = [(name, *case) for name, cases in LINES.items() for case in cases]


def findings(name, fix, **fields):
    return review(ADVISORS[name], doc_with(f"It now takes 40 ms.\n\n{fix}", **fields), None)


@pytest.mark.parametrize(("name", "path", "line", "words", "near_miss"), CASES)
def test_a_risky_line_is_found_and_its_near_miss_is_not(name, path, line, words, near_miss):
    [finding] = findings(name, diff(path, f"+{line}"))

    assert words in finding
    assert path in finding
    assert findings(name, diff(path, f"+{near_miss}")) == []


def test_a_risk_that_the_fix_removes_or_only_moves_is_not_its_fault():
    fix = diff("a.py", "-get(a, verify=False)", "+get(b, verify=False)", "-eval(text)")

    assert findings("security-sentinel", fix) == []


def test_a_speed_up_needs_a_measurement():
    [finding] = review(ADVISORS["performance-oracle"], doc_with("Add an index."), None)

    assert "no measurement" in finding


def test_a_query_is_found_inside_a_loop_but_not_after_it():
    loop = [" for n in ids:", "+    User.objects.get(pk=n)", "+Team.objects.get(pk=1)"]

    [finding] = findings("performance-oracle", diff("a.py", *loop))

    assert "User.objects.get" in finding


def test_an_edit_to_an_installed_package_will_not_last():
    [finding] = findings("architecture-strategist", diff("node_modules/a/index.js", "+a = 1"))

    assert "next install" in finding


@pytest.mark.parametrize(
    ("language", "source"),
    [("python", "f(1))"), ("json", '{"a": 1,}'), ("yaml", "a: b: c"), ("toml", "a = b")],
)
def test_a_block_that_does_not_parse_is_found(language, source):
    [finding] = findings("polyglot-reviewer", block(language, source))

    assert "does not parse" in finding


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "    return a"),
        ("python", "if a:"),
        ("json", '"a": 1'),
        ("json", '{"a": 1, ...}'),
        ("yaml", "a: !Ref b"),
    ],
)
def test_a_deliberate_fragment_is_not_a_syntax_error(language, source):
    assert findings("polyglot-reviewer", block(language, source)) == []


def test_a_destructive_command_with_a_warning_passes():
    fix = "This discards local changes.\n\n" + block("bash", "git reset --hard")

    assert findings("spec-flow-analyzer", fix) == []


@pytest.mark.parametrize("name", ["spec-flow-analyzer", "test-coverage-analyst"])
def test_an_unverified_fix_is_found(name):
    [finding] = findings(name, "Restart it.", verified=False)

    assert "never verified" in finding


def test_a_code_change_needs_a_test():
    change = diff("a.py", "+a = 1")

    assert "no test" in findings("test-coverage-analyst", change)[0]
    assert findings("test-coverage-analyst", change + diff("tests/test_a.py", "+assert a")) == []


def test_a_deleted_test_is_found_but_a_moved_one_is_not():
    deleted = diff("tests/test_a.py", "-def test_a():")
    moved = deleted + diff("tests/test_b.py", "+def test_a():")

    assert "removes more tests" in findings("test-coverage-analyst", deleted)[0]
    assert findings("test-coverage-analyst", moved) == []
