import re

# Postgres stores no NUL, and UTF-8 has no lone surrogate.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)
