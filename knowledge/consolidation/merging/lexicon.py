"""What the subsystems that most projects have are called, and what is talked of in them."""

from dataclasses import dataclass

from knowledge.consolidation.merging.words import parts_of, terms_of


@dataclass(frozen=True)
class Family:
    names: tuple[str, ...]  # The usual one first.
    cues: frozenset[str]


def _family(names: str, cues: str) -> Family:
    return Family(tuple(names.split()), terms_of(f"{names} {cues}"))


UI = _family(
    "ui frontend ux gui components views webapp",
    "button css layout modal dialog color colour font icon react vue svelte lit tailwind tsx jsx "
    "screen page dropdown hover click render spacing opacity tooltip badge html widget theme "
    "card tab picker toggle checkbox toast typography whitespace visual animation drag scroll "
    "panel sidebar scss html5 dom onclick",
)
# What tells that an entry is not about the interface, whichever subsystem it is about.
BEHIND_THE_UI = terms_of(
    "backend server py python pypi pip rb java php sql database migration schema store storage "
    "indexeddb persist orm transaction cron daemon asyncio datetime dict mutex"
)
TESTING = _family("testing tests test qa e2e verification", "pytest jest vitest fixture mock")
DOCS = _family("docs documentation planning", "readme changelog guide")
FAMILIES = (
    UI,
    _family(
        "auth authentication authorization authn authz login",
        "jwt oauth password session cookie bcrypt token credential logout sso permission",
    ),
    _family(
        "database db storage persistence migrations migration schema orm",
        "sql postgres sqlite mysql indexeddb table column index transaction query alembic prisma",
    ),
    _family(
        "api rest endpoints routes routers http",
        "endpoint route request response graphql pagination middleware handler",
    ),
    _family(
        "infra infrastructure ci cd devops deploy deployment ops build tooling",
        "docker kubernetes terraform helm container nginx release",
    ),
    _family("backend server", "python py pypi store migration schema"),
    _family("payments payment billing", "stripe invoice checkout subscription refund charge"),
    _family("notifications notification alerts", "email sms push smtp"),
    _family("jobs workers worker queue", "celery cron retry background"),
    _family("config configuration settings", "environment preference"),
    _family("observability monitoring logging telemetry", "metric trace log"),
    TESTING,
    DOCS,
)
_BY_NAME = {name: family for family in FAMILIES for name in family.names}


def family_of(name: str) -> Family | None:
    """By the last telling word: `auth-ui` is a part of the interface."""
    return next((_BY_NAME[word] for word in reversed(name.split("-")) if word in _BY_NAME), None)


def is_mentioned(name: str, parts: frozenset[str]) -> bool:
    return all(parts_of(word) <= parts for word in name.split("-")) and bool(parts_of(name))
