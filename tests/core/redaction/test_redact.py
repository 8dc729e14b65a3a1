import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.redaction import MARK, redact

# Fake secrets are put together here, so that no scanner takes this file for a leak.
JUMBLE = "q7Zk" + "2LmX9vTb" * 6
PASSWORD = "hunter" + "2!x"
KEYS = [
    "AKIA" + "Q7ZK2LMX9VTB4NCD",
    *(prefix + JUMBLE for prefix in ("ghp_", "github_pat_", "glpat-", "xoxb-1", "sk_live_")),
    *(prefix + JUMBLE for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "AIza", "npm_")),
    *(prefix + JUMBLE for prefix in ("pypi-Ag", "hf_", "hw_", f"SG.{JUMBLE[:22]}.")),
    f"eyJ{JUMBLE}.eyJ{JUMBLE}.{JUMBLE}",
]
PASSWORD_PLACES = [
    "postgres://app:{}@db:5432/app",
    "redis://:{}@cache/0",
    "app:{}@tcp(db:3306)/app",
    "Server=db;Password={};Timeout=5",
    "host=db password={} sslmode=require",
    "curl -s -u admin:{} https://example.com",
    "login --password {} --verbose",
    "login --password='{}'",
    "mysql -u root -p{} shop",
    "export DB_PASSWORD={}",
    "SMTP_PASS={} ./send",
    "  password: {}",
    '{{"password": "{}", "user": "app"}}',
    '{{\\"password\\": \\"{}\\"}}',
    "connect(password='{}')",
    'password: str = "{}"',
    "'password' => '{}',",
    "CREATE ROLE app WITH PASSWORD '{}';",
    "The password is {}.",
    "the password for the staging database is `{}`",
]
TOKEN_PLACES = [
    "Authorization: Bearer {}",
    "-H 'authorization: Basic {}'",
    '{{"Authorization": "Token {}"}}',
    "X-API-Key: {}",
    "Cookie: sid={}",
    "https://hooks.slack.com/services/{}",
    "https://{}@github.com/a/b.git",
    "https://example.com/?access_token={}&page=2",
    "aws_secret_access_key = {}",
    "const apiKey = '{}';",
    "//registry.example.com/:_authToken={}",
    "İİ token: {}",
]
ORDINARY = [
    "token = get_token()",
    "password: str",
    "password: Optional[str] = None",
    "connect(password=password, user=user)",
    "connect(user=user, password=pw)",
    "api_key = settings.API_KEY",
    'SECRET_KEY = os.environ["SECRET_KEY"]',
    "TOKEN=${TOKEN}",
    "PASSWORD=$DB_PASSWORD",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "Authorization: Bearer <token>",
    'headers["Authorization"] = self.auth_header',
    "postgres://app:${PASSWORD}@db/app",
    "http://localhost:8080/users/a@example.com",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id=123e4567-e89b-12d3-a456-426614174000",
    "prompt_tokens=5",
    "SyntaxError: Unexpected token: }",
    "--- PASS: TestLogin2 (0.01s)",
    "PWD=/home/dev/App1",
    "The password is incorrect.",
    "the password is stored in the vault",
    'FATAL: password authentication failed for user "app"',
    '{"password": "This field is required."}',
    "docker login --password-stdin",
    "task-" + "a1" * 15,
    'if line == "-----BEGIN ' + 'PRIVATE KEY-----":',
]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
PEM = "\n".join([BEGIN, JUMBLE, JUMBLE, "Tb9vXm==", END])


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
def test_a_providers_key_is_known_by_its_shape(key):
    assert redact(f"Tried {key}, twice.") == (f"Tried {MARK}, twice.", 1)


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_only_the_password_is_replaced(place):
    assert redact(place.format(PASSWORD)) == (place.format(MARK), 1)


@pytest.mark.parametrize("place", TOKEN_PLACES)
def test_a_token_is_known_by_where_it_stands(place):
    redacted = redact(place.format(JUMBLE))

    assert redacted.text.replace("Cookie: ", "Cookie: sid=") == place.format(MARK)


@pytest.mark.parametrize(
    "place", ["PGPASSWORD={} psql", "password: {}", "the password is {}", "--password {}"]
)
def test_a_plain_word_can_be_a_password(place):
    assert redact(place.format("swordfish")).text == place.format(MARK)


@pytest.mark.parametrize(
    ("place", "password"),
    [("amqp://app:{}@queue/", "p@ss/w0rd"), ("SECRET_KEY={}", "k9(a&b=c;d#e")],
)
def test_punctuation_does_not_end_a_password_early(place, password):
    assert redact(place.format(password)).text == place.format(MARK)


@pytest.mark.parametrize(
    "text",
    [PEM, json.dumps(PEM), PEM.replace("\n", "\n+"), PEM.replace("\n", "\n  12→"), PEM[:100]],
    ids=["plain", "escaped", "in a diff", "in a listing", "cut off"],
)
def test_a_private_key_loses_its_whole_body(text):
    redacted = redact(text)

    assert redacted.count == 1
    assert BEGIN in redacted.text
    assert "q7Zk" not in redacted.text
    assert "Tb9v" not in redacted.text


def test_the_words_after_a_cut_off_key_are_kept():
    assert redact(f"{BEGIN}\n{JUMBLE}\n\nIt still fails.").text.endswith("\n\nIt still fails.")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_errors_are_left_alone(text):
    assert redact(text) == (text, 0)


def test_a_secret_found_twice_over_counts_once():
    assert redact(f"GITHUB_TOKEN={KEYS[1]}") == (f"GITHUB_TOKEN={MARK}", 1)


fragments = st.sampled_from(
    [
        *KEYS,
        *ORDINARY,
        PEM,
        *(place.format(PASSWORD) for place in PASSWORD_PLACES),
        *(place.format(JUMBLE) for place in TOKEN_PLACES),
    ]
)


@given(st.lists(fragments | st.text(max_size=5), max_size=6), st.sampled_from(["\n", " ", ", "]))
def test_a_second_pass_changes_nothing(parts, separator):
    once = redact(separator.join(parts)).text

    assert redact(once) == (once, 0)


@given(st.text(), st.sampled_from(KEYS), st.text())
def test_no_surrounding_text_hides_a_key(before, key, after):
    assert key not in redact(f"{before} {key} {after}").text
