"""The LangGraph store, against LangGraph's own."""

import asyncio
import random
import runpy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langgraph.store.base import Item, PutOp
from langgraph.store.memory import InMemoryStore

import memagent
from memagent import UserMemory
from memagent.langgraph import VALUE_BYTES, MemagentStore

LABELS = ["a", "ab", "a/b", "a%2Fb", "*", " 名前\n", "x" * 600]
KEYS = ["k", "K", "", " ", "#", "../\0", "y" * 300]
TEXTS = ["I like tea.", "My password is plum-EXAMPLE-0000.", "", "nul\0 and \ud800"]
FILTERS: list[dict[str, Any]] = [
    {},
    {"n": 1},
    {"n": {"$gte": 1, "$lt": 3}},
    {"text": {"$ne": ""}},
    {"deep": {"tags": ["a", 1]}},
    {"missing": None},
]


def plain(items: Iterable[Item | None]) -> list[Any]:
    return sorted((item.namespace, item.key, repr(item.value)) for item in items if item)


@pytest.mark.parametrize("seed", range(2))
def test_seeded_operations_agree_with_the_in_memory_store(ana: UserMemory, seed: int) -> None:
    dice, ours, theirs = random.Random(seed), MemagentStore(ana), InMemoryStore()
    namespaces = [tuple(dice.choices(LABELS, k=depth)) for depth in (1, 1, 2, 2, 3, 3)] + [("a",) * 20]
    places = [(dice.choice(namespaces), key) for key in KEYS * 2]
    for _ in range(60):
        namespace, key = dice.choice(places)
        value = {"text": dice.choice(TEXTS), "n": dice.randrange(4), "deep": {"tags": ["a", dice.random() < 0.5]}}
        put = PutOp(namespace, key, dice.choice([value, value, {**value, "big": 10**30}, None]))
        for store in ours, theirs:
            store.batch([put])
        namespace, key = dice.choice(places)
        assert plain([ours.get(namespace, key)]) == plain([theirs.get(namespace, key)])

        prefix, wanted, query = namespace[: dice.randrange(4)], dice.choice(FILTERS), dice.choice([None, "tea"])
        pages = [ours.search(prefix, query=query, filter=wanted, limit=n, offset=at) for at, n in [(0, 2), (2, 99)]]
        assert plain(pages[0] + pages[1]) == plain(theirs.search(prefix, filter=wanted, limit=99))

        # The in-memory store also lists namespaces that are empty or were only read.
        live = InMemoryStore()
        live.batch(PutOp(item.namespace, item.key, item.value) for item in theirs.search((), limit=99))
        pattern: dict[str, Any] = {dice.choice(["prefix", "suffix"]): prefix, "max_depth": dice.choice([None, 1, 2])}
        assert ours.list_namespaces(**pattern) == live.list_namespaces(**pattern)


def test_a_search_ranks_by_meaning_within_its_branch(ana: UserMemory) -> None:
    store = MemagentStore(ana)
    ana.remember("I am allergic to shellfish.")
    store.put(("users", "bo"), "food", {"text": "I am allergic to sesame."})
    store.put(("users", "ana"), "car", {"text": "My car is a red Volvo.", "note": "allergy food"}, index=["text"])
    store.put(("users", "ana"), "food", {"text": "I am allergic to peanuts."})
    store.put(("users", "ana"), "hidden", {"text": "The caterer must avoid nuts."}, index=False)
    found = asyncio.run(store.asearch(("users", "ana"), query="what food should the caterer avoid?"))
    assert [(item.key, item.score is None) for item in found] == [("food", False), ("car", False), ("hidden", True)]


def test_a_ttl_is_refreshed_by_reads_and_ends_the_item(ana: UserMemory) -> None:
    store, facts = MemagentStore(ana, ttl={"default_ttl": 60}), ana.in_scope("langgraph/a")
    store.put(("a",), "k", {"n": 1})
    [before], item = facts.list().memories, store.get(("a",), "k", refresh_ttl=False)
    assert facts.get(before.id).expires_at == before.expires_at
    assert store.get(("a",), "k") == item == store.get(("a",), "k")
    after = facts.get(before.id)
    assert after.expires_at and before.expires_at and after.expires_at > before.expires_at

    store.put(("a",), "k", {"n": 1}, ttl=-1)
    assert (store.get(("a",), "k"), store.search(("a",)), store.list_namespaces()) == (None, [], [])
    assert (store.sweep_ttl(), facts.list().memories) == (1, [])


def test_values_are_exact_or_refused_and_masked_only_on_request(ana: UserMemory) -> None:
    store = MemagentStore(ana)
    largest = {"text": "é" * (VALUE_BYTES // 2 - 20)}
    store.put(("a",), "k", largest)
    with pytest.raises(memagent.TooLargeError, match=str(VALUE_BYTES)):
        store.put(("a",), "k", {"text": "x" * VALUE_BYTES})
    for inexact in [(1, 2), {1: "a"}, float("nan"), b"bytes"]:
        with pytest.raises(memagent.InvalidError):
            store.put(("a",), "k", {"field": inexact})
    assert [item.value for item in store.search(("a",))] == [largest]

    MemagentStore(ana, masking=True).put(("a",), "k", {"password": "plum-EXAMPLE-0000", "city": "Porto"})
    assert [item.value for item in store.search(("a",))] == [{"password": "[redacted]", "city": "Porto"}]


def test_the_example_graph_recalls_in_a_new_thread(engine: memagent.Engine) -> None:
    prompts: list[str] = []

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, *_: Any, **__: Any) -> Any:
            return self

        def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> Any:
            prompts.append(messages[0].text)
            return super()._generate(messages, *args, **kwargs)

    save = {"name": "upsert_memory", "args": {"content": "I am allergic to peanuts."}, "id": "1"}
    model = Scripted(messages=iter([AIMessage("", tool_calls=[save]), "Noted.", "No peanuts.", "Anything."]))
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "memory_graph.py"))
    graph = example["build_graph"](model, MemagentStore(engine.user("graph")))
    turns = [("ana", "Remember my allergy."), ("ana", "What can I eat?"), ("bo", "What can I eat?")]
    replies = [example["say"](graph, user, str(thread), text) for thread, (user, text) in enumerate(turns)]
    assert replies == ["Noted.", "No peanuts.", "Anything."]
    assert ["peanuts" in prompt for prompt in prompts] == [False, True, True, False]


def test_a_store_works_within_a_branch(ana: UserMemory) -> None:
    MemagentStore(ana.in_scope("work/*")).put(("a",), "k", {"n": 1})
    item = MemagentStore(ana.in_scope("work")).get(("a",), "k")
    assert item and item.value == {"n": 1}


def test_careless_arguments_are_refused(engine: memagent.Engine) -> None:
    wrong: Any = engine
    with pytest.raises(memagent.InvalidError, match="one user's memory"):
        MemagentStore(wrong)
    wrong = "text"
    with pytest.raises(memagent.InvalidError, match="list of paths"):
        MemagentStore(engine.user("careless"), fields=wrong).put(("a",), "k", {"text": "tea"})
