"""Builds that pass today only because a version floats or a safeguard was overridden."""

from knowledge.capture.advisors.checks.rules import Check, LineRule

CHECKS: tuple[Check, ...] = (
    LineRule(
        r"\b(FROM|image:)\s+\S+:latest\b|\buses:\s*\S+@(main|master)\b"
        r"""|"[\w@/.-]+":\s*"latest"|\b(install|add|get)\b.*\w@latest\b""",
        "follows whatever is newest, so the build can break with no change. Pin a version.",
    ),
    LineRule(
        r"^[A-Za-z][\w.-]*(\[[\w,-]+\])?\s*$",
        "has no version, so the next release can bring the problem back. Pin it.",
        languages=("txt",),
    ),
    LineRule(
        r"--legacy-peer-deps|\b(npm|pnpm|yarn) (i|install|add)\b.*--force\b"
        r"|--break-system-packages|--ignore-(engines|platform-reqs)|--openssl-legacy-provider",
        "overrides a compatibility check; the conflict behind it is still there.",
    ),
    LineRule(
        r"continue-on-error:\s*true|allow_failure:\s*true|ignore(BuildErrors|DuringBuilds):\s*true"
        r"|\b(pytest|tsc|mypy|(npm|pnpm|yarn|run|make|go|cargo) (test|lint|build))"
        r"\b[^|;&]*\|\| true",
        "lets the build pass when the step fails.",
    ),
    LineRule(
        r"\b(curl|wget)\b[^|]*\|\s*(sudo )?(ba|z)?sh\b",
        "runs a download unchecked. Pin its version and verify a checksum.",
    ),
    LineRule(
        r"\bsudo (pip3?|npm) install\b",
        "changes the system's own packages. Install into the project's environment.",
    ),
)
