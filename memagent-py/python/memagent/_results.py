"""What calls return. The fields are those of the HTTP API's replies."""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal, TypeVar, dataclass_transform

T = TypeVar("T")

_WIRE_NAMES = {(None, "importance"): "importance_score", ("Recall", "context"): "context_window"}


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,))
def _result(cls: type[T]) -> type[T]:
    return dataclasses.dataclass(frozen=True, kw_only=True)(cls)


def _detail() -> Any:
    """A field that the repr leaves out."""
    return dataclasses.field(repr=False)


@_result
class Memory:
    """A fact or a kept message, at one version."""

    id: str
    kind: Literal["fact", "message"]
    content: str
    scope: str | None
    context: str | None = _detail()
    subject: str | None = _detail()
    role: str | None = _detail()
    slot: str | None = _detail()
    shared: bool = _detail()
    session_id: str | None = _detail()
    source_id: str | None = _detail()
    sources: list[str] = _detail()
    importance: float = _detail()
    metadata: dict[str, Any] = _detail()
    at: datetime = _detail()
    created_at: datetime = _detail()
    updated_at: datetime = _detail()
    expires_at: datetime | None = _detail()
    version: int = _detail()
    kept_because: str | None = _detail()


@_result
class Remembered(Memory):
    """A fact as it stands after a statement, with the text that it replaced and a count of masked secrets."""

    outcome: Literal["created", "updated", "duplicate"]
    replaced: str | None
    masked: int


@_result
class Split(Memory):
    """A fact whose previous version has become the fact `earlier`."""

    earlier: Memory


@_result
class Earlier:
    """What a fact said before it was replaced."""

    content: str
    valid_from: datetime
    valid_to: datetime


@_result
class ScorePart:
    """One signal's share of a score."""

    signal: str
    contribution: float


@_result
class Recalled(Memory):
    """A memory and why it was recalled. Scores compare only within one recall."""

    score: float
    similarity: float = _detail()
    outdated: bool = _detail()
    earlier: list[Earlier] = _detail()
    why: str | None = _detail()
    explanation: list[ScorePart] = _detail()


@_result
class Recall:
    """The memories that bear on a query, best first, and as a dated list for a prompt."""

    memories: list[Recalled]
    context: str = _detail()


@_result
class Ingested:
    """How many messages were kept, and the facts that they stated."""

    messages: int
    facts: list[Remembered]
    masked: int
    left_out: int


@_result
class Page:
    """One page of memories, and the cursor of the next if more remain."""

    memories: list[Memory]
    next: str | None


@_result
class Version:
    """What a memory said over one stretch of time."""

    content: str
    context: str | None = _detail()
    valid_from: datetime
    valid_to: datetime | None
    reason: str
    undone: bool


@_result
class Deleted:
    """What deleting a memory removed."""

    id: str
    messages_deleted: list[str]
    messages_trimmed: list[str]


@_result
class Decision:
    """What became of one expired fact."""

    id: str
    content: str
    verdict: Literal["KEEP", "DELETE"]
    reason: str
    reviewed: bool


@_result
class Forgotten:
    """What a review of expired facts decided."""

    reviewed: int
    deleted: int
    kept: int
    unreviewed: int
    decisions: list[Decision]


@_result
class Job:
    """A queued ingest, and once it is done, what it stored."""

    id: str
    status: Literal["queued", "running", "done", "failed"]
    attempts: int
    created_at: datetime = _detail()
    reason: str | None
    messages: int
    facts: list[Remembered]
    left_out: int


@_result
class Change:
    """One revision of a fact."""

    id: str
    content: str
    replaced: str
    reason: str
    at: datetime


@_result
class Changes:
    """One page of revisions, newest first."""

    changes: list[Change]
    next: str | None


@_result
class Tally:
    """What one scope holds."""

    name: str
    facts: int
    messages: int


@_result
class Conversation:
    """A session whose messages were kept."""

    session_id: str
    title: str
    messages: int
    at: datetime


@_result
class ProfileSection:
    """The facts of a profile on one subject."""

    name: str
    memories: list[Memory]


@_result
class Profile:
    """What is known about a person, as text for a prompt and by section."""

    text: str
    sections: list[ProfileSection] = _detail()


@_result
class Entity:
    """A person, pet, place or project. Only one that was asked for by name has its memories."""

    name: str
    relation: str | None
    count: int
    memories: list[Memory]


@_result
class Unreadable:
    """A record that an import did not store, and why."""

    place: str
    cause: str


@_result
class ImportReason:
    """Why some records were not stored, and where the first of them are."""

    cause: str
    count: int
    places: list[str]


@_result
class Preview:
    """One memory that a dry run would add, revise or remove."""

    change: Literal["new", "revised", "removed"]
    kind: Literal["fact", "message"]
    content: str


@_result
class Imported:
    """What an import has stored. `skipped` counts the records that were known already."""

    id: str | None
    format: str
    facts: int
    messages: int
    new: int = _detail()
    revised: int = _detail()
    removed: int = _detail()
    skipped: int
    left_out: int
    error_count: int
    bytes_read: int = _detail()
    bytes_total: int | None = _detail()
    errors: list[Unreadable] = _detail()
    warnings: list[Unreadable] = _detail()
    reasons: list[ImportReason] = _detail()
    preview: list[Preview] = _detail()


@_result
class PastImport:
    """An import that can be taken back."""

    id: str
    at: datetime
    facts: int
    messages: int
    sources: list[str]


@_result
class TakenBack:
    """What taking an import back did. `kept` counts the memories that had changed since."""

    removed: int
    restored: int
    kept: int


def read(kind: type[T], json: Any) -> T:
    """Build a result from its JSON. Fields that this version does not know are passed over."""
    hint: Any = kind
    return typing.cast(T, _reader(hint)(json))


@functools.cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is list:
        item = _reader(arguments[0])
        return lambda json: [item(each) for each in json or ()]
    if origin is types.UnionType:
        present = _reader(arguments[0])
        return lambda json: None if json is None else present(json)
    if kind is datetime:
        return datetime.fromisoformat
    if not dataclasses.is_dataclass(kind):
        return lambda json: json
    build = typing.cast(Any, kind)
    fields = [
        (name, _WIRE_NAMES.get((build.__name__, name)) or _WIRE_NAMES.get((None, name), name), _reader(hint))
        for name, hint in typing.get_type_hints(kind).items()
    ]
    return lambda json: build(**{name: field(json.get(key)) for name, key, field in fields})
