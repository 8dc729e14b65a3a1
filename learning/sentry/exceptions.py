"""The exception that an event is about, and where it was raised."""

from dataclasses import dataclass

from learning.sentry.envelopes import Json
from learning.sentry.values import as_object, as_text, objects_in

# How Python and JavaScript name a member of an ExceptionGroup or an AggregateError.
MEMBER_SOURCES = ("exceptions[", "errors[")
MAX_CHAIN = 100


@dataclass(frozen=True)
class Raised:
    type: str = ""
    value: str = ""
    file: str = ""
    function: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.type, self.value]))

    @property
    def place(self) -> str:
        return " in ".join(filter(None, [self.function, self.file]))


def exceptions_of(event: Json) -> list[Raised]:
    """The one that was raised, then what led to it, nearest first."""
    sent = event.get("exception")
    chain = objects_in(as_object(sent).get("values", sent))[-MAX_CHAIN:]
    # A task group's own message is the same whatever went wrong inside it.
    while len(chain) > 1 and len(members := _members(chain[-1], chain[:-1])) == 1:
        chain = chain[: members[0] + 1]
    return [_read(exception) for exception in reversed(chain)]


def _members(group: Json, earlier: list[Json]) -> list[int]:
    group_id = as_object(group.get("mechanism")).get("exception_id")
    mechanisms = (as_object(exception.get("mechanism")) for exception in earlier)
    return [
        index
        for index, mechanism in enumerate(mechanisms)
        if mechanism.get("parent_id") == group_id
        and as_text(mechanism.get("source")).startswith(MEMBER_SOURCES)
    ]


def _read(exception: Json) -> Raised:
    frames = objects_in(as_object(exception.get("stacktrace")).get("frames"))
    own_frames = [frame for frame in frames if frame.get("in_app")]
    frame = (own_frames or frames or [{}])[-1]
    # The SDK made this one up, to get a stack for something that was no exception.
    is_synthetic = as_object(exception.get("mechanism")).get("synthetic")
    return Raised(
        type="" if is_synthetic else as_text(exception.get("type")),
        value=as_text(exception.get("value")),
        file=as_text(frame.get("filename") or frame.get("module")),
        function=as_text(frame.get("function")).strip("?"),
    )
