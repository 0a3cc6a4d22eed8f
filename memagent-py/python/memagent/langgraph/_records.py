"""An item as a fact: its words are the content, and its exact value is in the metadata."""

import base64
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from langgraph.store.base import Item, PutOp, SearchItem
from langgraph.store.base.embed import get_text_at_path

from .. import _native
from .._errors import InvalidError, TooLargeError
from .._results import Memory
from ._places import Namespace, digest_of

VALUE_BYTES = 12_000
"""The most bytes in an item's value, namespace and key together, as JSON."""

PAYLOAD, DIGEST, INDEXED = "langgraph_item", "langgraph_id", "langgraph_indexed"
_CONTENT_CHARS = 12_000


@dataclass(frozen=True)
class Draft:
    """What is stored for a put."""

    content: str
    metadata: dict[str, Any]

    @classmethod
    def of(cls, put: PutOp, value: Mapping[str, Any], fields: list[str] | None, masking: bool) -> Self:
        value = dict(value)
        try:
            is_exact = json.loads(json.dumps(value, allow_nan=False)) == value
        except (TypeError, ValueError):
            is_exact = False
        if not is_exact:
            raise InvalidError("a value must be made of dicts with string keys, lists, strings, numbers and None")
        value = _masked(value) if masking else value
        payload = json.dumps([put.namespace, put.key, value], ensure_ascii=False, separators=(",", ":"))
        data = payload.encode(errors="surrogatepass")
        if len(data) > VALUE_BYTES:
            raise TooLargeError(f"the item is {len(data)} bytes as JSON, but the limit is {VALUE_BYTES}")
        paths = fields if put.index is None else put.index
        if isinstance(paths, str):
            raise InvalidError(f"fields and index take a list of paths, such as [{paths!r}]")
        text = "" if paths is False else _searchable(value, paths)
        metadata = {
            # In base64, since a server masks whatever looks like a secret in plain metadata.
            PAYLOAD: base64.b64encode(data).decode(),
            DIGEST: digest_of(put.namespace, put.key),
            INDEXED: bool(text),
            "langgraph_ttl": put.ttl,
            "langgraph_put_at": datetime.now(UTC).isoformat(),
        }
        return cls(text or "(an item that is not indexed)", metadata)


@dataclass(frozen=True)
class Record:
    """An item that was read back."""

    fact: Memory
    namespace: Namespace
    key: str
    value: dict[str, Any]

    @classmethod
    def of(cls, fact: Memory) -> Self | None:
        """Return the item that a fact holds, unless it is none of the store's or has expired."""
        if PAYLOAD not in fact.metadata or has_expired(fact):
            return None
        namespace, key, value = json.loads(base64.b64decode(fact.metadata[PAYLOAD]).decode(errors="surrogatepass"))
        return cls(fact, tuple(namespace), key, value)

    @property
    def ttl(self) -> float | None:
        return self.fact.metadata.get("langgraph_ttl")

    def item(self) -> Item:
        return Item(**self._fields())

    def search_item(self, score: float | None) -> SearchItem:
        return SearchItem(**self._fields(), score=score)

    def _fields(self) -> dict[str, Any]:
        # A refreshed TTL moves the fact's own time of update, but must not move the item's.
        put_at = max(datetime.fromisoformat(self.fact.metadata["langgraph_put_at"]), self.fact.created_at)
        times = {"created_at": self.fact.created_at, "updated_at": put_at}
        return {"namespace": self.namespace, "key": self.key, "value": self.value, **times}


def has_expired(fact: Memory) -> bool:
    """Tell whether a TTL has run out, even if smart forget has renewed the fact since."""
    return fact.kept_because is not None or fact.expires_at is not None and fact.expires_at <= datetime.now(UTC)


def _searchable(value: dict[str, Any], paths: list[str] | None) -> str:
    if paths is None or "$" in paths:
        texts = list(_leaves(value))
    else:
        texts = [text for path in paths for text in get_text_at_path(value, path)]
    text = "\n".join(texts)[:_CONTENT_CHARS].replace("\0", " ")
    return text.encode(errors="replace").decode().strip()


def _leaves(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _leaves(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(each, name)
    elif isinstance(value, str):
        yield value
    elif value is not None:
        # A number means nothing without its name.
        yield f"{name}: {json.dumps(value)}"


def _masked(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _masked(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, name) for each in value]
    if not isinstance(value, str):
        return value
    # A field's name can be what gives a secret away, as in {"password": "…"}.
    label = _native.mask_secrets(f"{name}: ")
    return _native.mask_secrets(label + value).removeprefix(label)
