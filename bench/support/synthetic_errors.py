"""Any number of different errors, each with details that change from one occurrence to the next."""

import random
import uuid

ROLES = ["Developer", "QA-Engineer", "DevOps-Engineer", "Architect", "PM"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
ACTIVITIES = ["deploying", "testing", "building", "migrating", "importing", "reviewing"]
KINDS = [
    ("ModuleNotFoundError", "No module named '{name}'"),
    ("KeyError", "'{name}_id'"),
    ("AttributeError", "'NoneType' object has no attribute '{name}'"),
    ("FileNotFoundError", "[Errno 2] No such file or directory: '/tmp/build{n}/{name}.json'"),
    ("IntegrityError", 'duplicate key value violates unique constraint "{name}_key"'),
    ("ConfigError", "Missing required setting {upper}_URL"),
    ("npm", 'npm error Missing script: "{name}"\nnpm error Log: /var/log/npm/{n}-debug.log'),
    (
        "python",
        'Traceback (most recent call last):\n  File "/srv/{n}/app.py", line {n}, in <module>\n'
        "    run()\nNameError: name '{name}' is not defined",
    ),
]


def word(number: int) -> str:
    return "".join(
        SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3)
    )


def error(number: int, chance: random.Random) -> dict[str, str]:
    """An occurrence of error `number`, as `POST errors/` takes it."""
    kind, template = KINDS[number % len(KINDS)]
    name = word(number)
    return {
        "type": kind,
        "message": template.format(name=name, upper=name.upper(), n=chance.randrange(1000, 9999)),
        "role": chance.choice(ROLES),
        "context": f"{ACTIVITIES[number % len(ACTIVITIES)]} the {word(number // 20)} service",
        "event_id": uuid.UUID(int=chance.getrandbits(128), version=4).hex,
    }
