"""Fixes that get past an error by removing a protection."""

from knowledge.capture.advisors.checks.rules import Check, LineRule

_SQL = r"(?i:\b(select\b.{1,120}?\bfrom|insert into|update\b.{1,60}?\bset|delete from)\b)"

CHECKS: tuple[Check, ...] = (
    LineRule(
        r"(?i)\b(verify|verify_ssl|ssl_?verify|check_hostname|rejectUnauthorized|strict-ssl)"
        r"\W{1,4}false\b|InsecureSkipVerify:\s*true|NODE_TLS_REJECT_UNAUTHORIZED\W{1,5}0"
        r"|\bCERT_NONE\b|_create_unverified_context|--no-check-certificate"
        r"|\bcurl\b[^|;]* (?-i:-[sSLf]*k[sSLf]*|--insecure)\b",
        "turns off TLS verification. Trust the right certificate authority instead.",
    ),
    LineRule(
        # The atomic groups commit to the first quote and statement, so nothing backtracks.
        rf"""^(?>.*?\bf["'])(?>.*?{_SQL}).*(=|<|>|\b(?i:like|in|values))[ '(%]{{0,4}}"""
        r"\{(?!placeholders)"
        rf"""|^(?>.*?(?<!sql)` ?{_SQL}).*\$\{{"""
        rf"""|^(?>.*?["'] ?{_SQL}).*["'] ?(\+ ?[\w(]|% [\w(]|\.format\()""",
        "builds SQL from a string. Pass values as query parameters.",
    ),
    LineRule(
        r"\bshell\s*=\s*True|\bos\.system\(\s*(f[\"']|\w)|(?<![\w.])eval\(",
        "runs a string as code. Make sure that no outside input can reach it.",
    ),
    LineRule(
        r"\bpickle\.loads?\(|\byaml\.(unsafe_load\(|load\((?!.*Safe))",
        "can run code hidden in the data. Use a safe loader for anything from outside.",
    ),
    LineRule(
        r"@csrf_exempt|\bcsrf\(\)\.disable\(|skip_before_action :verify_authenticity_token"
        r"|verify_signature\W{1,4}False|StrictHostKeyChecking[= ]no",
        "skips a check on who is at the other end. Say what replaces it.",
    ),
    LineRule(
        r"Access-Control-Allow-Origin\W{1,6}\*|(ALLOWED_HOSTS|allow_origins)\W{1,6}\*['\"]"
        r"|CORS_(ALLOW_ALL_ORIGINS|ORIGIN_ALLOW_ALL)\s*=\s*True",
        "accepts every origin or host. List the ones that need access.",
    ),
    LineRule(
        r"\bchmod\s+(-R\s+)?0?777\b|--privileged\b|\bprivileged:\s*true",
        "grants every permission. Grant only the one that was missing.",
    ),
    LineRule(
        r"dangerouslySetInnerHTML(?!.*[sS]anitize)|\bmark_safe\(f[\"']|\.innerHTML\s*=.*\$\{",
        "puts unescaped text into a page. Escape or sanitise it first.",
    ),
)
