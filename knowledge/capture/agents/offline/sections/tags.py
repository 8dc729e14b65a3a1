"""Tags: the technology involved, and the kind of fault."""

import re
from pathlib import PurePosixPath

from knowledge.capture.agents.offline.evidence.commands import program
from knowledge.capture.agents.offline.evidence.findings import Findings
from knowledge.capture.agents.offline.faults import faults_in
from knowledge.capture.agents.offline.language.words import any_of

MAX_TAGS = 6

_LANGUAGES = {
    "c": "c h",
    "cpp": "cc cpp hpp",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go mod",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "php": "php",
    "python": "py",
    "ruby": "rb",
    "rust": "rs",
    "shell": "sh bash zsh",
    "sql": "sql",
    "swift": "swift",
    "terraform": "tf",
    "typescript": "ts tsx",
}
_LANGUAGE_OF = {f".{end}": name for name, ends in _LANGUAGES.items() for end in ends.split()}
TECHNOLOGY = any_of(
    "android|angular|ansible|aws|babel|cargo|celery|cmake|cors|django|docker|elasticsearch|eslint",
    "fastapi|flask|flutter|git|github actions|go-git|golangci-lint|goreleaser|gradle|graphql|grpc",
    "hatch|helm|homebrew|jest|jwt|kafka|kubernetes|laravel|macos|maven|mongodb|mypy|mysql|next\\.js",
    "nginx|npm|numpy|oauth|openssl|pandas|pip|playwright|pnpm|poetry|postgres|postgresql|prisma",
    "pydantic|pytest|rabbitmq|rails|react|redis|ruff|s3|sqlalchemy|sqlite|ssh|stripe|supabase|svelte",
    "systemd|tailwind|terraform|tls|vite|vitest|vue|webpack|websocket|windows|xcode|yaml|yarn",
)
_VAGUE_NAMES = re.compile(
    r"main|index|init|utils?|common|app|lib|mod|src|test|helpers?|base|types|cli|basic"
)


def find_tags(findings: Findings, components: list[str]) -> list[str]:
    failure = findings.symptom.failure
    error = " ".join(failure.lines) if failure else ""
    text = (
        f"{program(findings.symptom.command)} {error} {findings.prose} "
        f"{' '.join(findings.paths[:3])}"
    )
    text = re.sub(r"https?://\S+", "", text)
    paths = [PurePosixPath(path) for path in components[:1] if "." in path]
    languages = [_LANGUAGE_OF.get(path.suffix, "") for path in paths[:1]]
    exception = re.findall(r"\b[A-Z]\w+(?:Error|Exception)\b", error)[:1]
    areas = [re.sub(r"^test_|[._](?:test|spec)$", "", path.stem) for path in paths[:1]]
    tags = [
        *list(dict.fromkeys(name.lower() for name in TECHNOLOGY.findall(text)))[:3],
        *languages,
        *(fault.tag for fault in faults_in(f"{error} {findings.prose}")[:2]),
        *(["test-failure"] if failure and failure.test else []),
        *exception,
        *(area for area in areas if len(area) < 24 and not _VAGUE_NAMES.fullmatch(area.strip("_"))),
    ]
    return [tag for tag in dict.fromkeys(map(_kebab, tags)) if tag][:MAX_TAGS]


def _kebab(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()))
