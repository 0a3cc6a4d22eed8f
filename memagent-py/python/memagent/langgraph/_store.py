"""The store's operations."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice, takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from .._calls import asynchronous
from .._errors import ForbiddenError, InvalidError, NotFoundError
from .._memory import UserMemory
from .._results import Memory
from ._matching import compile_filter, fits
from ._places import Namespace, place_of, scope_of
from ._records import DIGEST, INDEXED, PAYLOAD, Draft, Record, has_expired

_RANKED = 200
"""The most that one recall returns. Every page asks for all of them, so that pages agree."""
_NAMED = 400
"""The most digests that fit in one condition."""
_PAGE = 200


class MemagentStore(BaseStore):
    """A LangGraph store in one user's memory, under the scope `langgraph`.

    `fields` are the paths that a search looks at unless a put names its own; by default, all are.
    With `masking`, secrets in values are replaced before they are stored.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: UserMemory,
        *,
        fields: list[str] | None = None,
        ttl: TTLConfig | None = None,
        masking: bool = False,
    ) -> None:
        if not isinstance(memory, UserMemory):
            raise InvalidError('the store needs one user\'s memory, such as memagent.open("memory.db").user("app")')
        if ttl and ttl.get("sweep_interval_minutes"):
            raise InvalidError("this store starts no sweeper; expired items are never read, and sweep_ttl erases them")
        self._root = (memory.scope or "").removesuffix("*").removesuffix("/") + "/langgraph"
        self._root = self._root.removeprefix("/")
        self._memory, self._fields, self._masking = memory.in_scope(self._root), fields, masking
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Answer the reads, and then make the writes. An item that is refused stops them all."""
        ops = list(ops)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values()
        drafts = [None if op.value is None else Draft.of(op, op.value, self._fields, self._masking) for op in puts]
        results = [self._read(op) for op in ops]
        for put, draft in zip(puts, drafts, strict=True):
            self._write(put, draft)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asynchronous(self.batch)(list(ops))

    def sweep_ttl(self) -> int:
        """Erase the items that have expired, and return how many there were."""
        expired = [fact for fact in self._facts(()) if PAYLOAD in fact.metadata and has_expired(fact)]
        for fact in expired:
            with suppress(NotFoundError):
                if has_expired(self._memory.get(fact.id)):
                    self._memory.delete(fact.id)
        return len(expired)

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            record = next(filter(None, map(Record.of, self._held(op.namespace, op.key))), None)
            return None if record is None else self._touched(record, op.refresh_ttl).item()
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        if isinstance(op, PutOp):
            return None
        raise InvalidError(f"this store does not know the operation {type(op).__name__}")

    def _write(self, put: PutOp, draft: Draft | None) -> None:
        for fact in self._held(put.namespace, put.key):
            if draft is None or has_expired(fact):
                with suppress(NotFoundError):
                    self._memory.delete(fact.id)
        if draft is not None:
            scope, slot = place_of(self._root, put.namespace, put.key)
            life = None if put.ttl is None else timedelta(minutes=put.ttl)
            # One importance for all saves a model's call, and leaves the order to relevance and time.
            self._memory.in_scope(scope).remember(
                draft.content, slot=slot, metadata=draft.metadata, importance=0.5, expires=life
            )

    def _search(self, op: SearchOp) -> list[SearchItem]:
        if min(op.limit, op.offset) < 0:
            raise InvalidError("limit and offset must not be negative")
        page = list(islice(self._found(op), op.offset, op.offset + op.limit))
        return [self._touched(record, op.refresh_ttl).search_item(score) for record, score in page]

    def _found(self, op: SearchOp) -> Iterator[tuple[Record, float | None]]:
        """Yield every match: those that the query ranks, and then the rest without a score."""
        prefix, meets_filter = tuple(op.namespace_prefix), compile_filter(op.filter or {})

        def matches(facts: Iterable[Memory]) -> Iterator[Record]:
            records = filter(None, map(Record.of, facts))
            return (it for it in records if it.namespace[: len(prefix)] == prefix and meets_filter(it.value))

        everything: Iterable[Record] = matches(self._facts(prefix))
        scores: dict[str, float] = {}
        if op.query and op.query.strip():
            where: dict[str, Any] = {INDEXED: True}
            if op.filter:
                # Naming the matches applies the filter before the recall makes its cut.
                everything = list(everything)
                if 0 < len(everything) <= _NAMED:
                    where[DIGEST] = {"in": [record.fact.metadata[DIGEST] for record in everything]}
            hits = self._branch(prefix).recall(op.query, top_k=_RANKED, kind="fact", where=where).memories
            scores = {hit.id: hit.score for hit in hits}
            yield from ((record, scores[record.fact.id]) for record in matches(hits))
        yield from ((record, None) for record in everything if record.fact.id not in scores)

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((condition.path for condition in conditions if condition.match_type == "prefix"), ())
        facts = self._facts(tuple(takewhile(lambda label: label != "*", prefix)))
        used = {record.namespace for record in filter(None, map(Record.of, facts))}
        found = {it[: op.max_depth] for it in used if all(fits(condition, it) for condition in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]

    def _touched(self, record: Record, refresh_ttl: bool) -> Record:
        if refresh_ttl and record.ttl is not None:
            # A read still succeeds with a read-only key, or if the item was deleted just now.
            with suppress(ForbiddenError, NotFoundError):
                self._memory.edit(record.fact.id, expires=timedelta(minutes=record.ttl))
        return record

    def _held(self, namespace: Namespace, key: str) -> list[Memory]:
        scope, slot = place_of(self._root, namespace, key)
        return self._memory.in_scope(scope).list(slot=slot).memories

    def _branch(self, prefix: Namespace) -> UserMemory:
        return self._memory.in_scope(f"{scope_of(self._root, prefix)[0]}/*")

    def _facts(self, prefix: Namespace) -> Iterator[Memory]:
        branch, cursor = self._branch(prefix), None
        while True:
            page = branch.list(limit=_PAGE, cursor=cursor)
            yield from page.memories
            if (cursor := page.next) is None:
                return
