import asyncio

import pytest
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from memoryhub_client import Memoryhub, RefusedError
from memoryhub_client.langgraph import MemoryhubStore

USER_FIRST = ("{user}", "memories")
ITEMS = [
    (("ada", "memories"), "food", {"text": "Loves spicy ramen.", "stars": 5}),
    (("ada", "memories"), "pet", {"text": "Has a beagle.", "stars": 3, "tags": ["dog", 1]}),
    (("ada", "work", "2027"), "a/b " * 100, {"stars": 4.5, "boss": {"name": "Åsa", "age": 40}}),
    (("ada", "work", "2028"), "empty", {"stars": 0, "text": " ", "none": None}),
    (("bob", "memories"), "food", {"text": "Loves spicy ramen.", "stars": 1}),
]
FILTERS = [
    {"stars": 3},
    *({"stars": {name: 3}} for name in ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")),
    {"stars": {"$gt": 1, "$lt": 5}},
    {"boss": {"name": "Åsa"}},
    {"tags": ["dog", 1]},
    {"tags": ["dog"]},
    {"missing": None},
]
READS = [
    *(("get", [namespace, key], {}) for namespace, key, _ in ITEMS),
    *(("search", [prefix], {}) for prefix in [(), ("ada",), ("ada", "work"), ("ad",), ("eve",)]),
    ("search", [("ada",)], {"limit": 2, "offset": 1}),
    ("search", [()], {"limit": 0}),
    *(("search", [("ada",)], {"filter": wanted}) for wanted in FILTERS),
    ("list_namespaces", [], {}),
    ("list_namespaces", [], {"prefix": ("ada", "work")}),
    ("list_namespaces", [], {"prefix": ("*", "memories")}),
    ("list_namespaces", [], {"suffix": ("work", "*")}),
    ("list_namespaces", [], {"prefix": ("ada",), "suffix": ("memories",)}),
    ("list_namespaces", [], {"max_depth": 2, "limit": 2, "offset": 1}),
    ("get", [("ada",), "food"], {}),  # last, as InMemoryStore then lists this empty namespace
]


@pytest.fixture
def assistant(server, agent_key, slug):
    with Memoryhub(server.url, agent_key) as hub:
        yield hub.agent(slug)


@pytest.fixture
def store(assistant):
    return MemoryhubStore(assistant, memories=USER_FIRST)


def comparable(result):
    if isinstance(result, list):
        return [comparable(each) for each in result]
    if hasattr(result, "value"):
        return type(result), result.namespace, result.key, result.value
    return result


def by_topic(texts):
    return [[float(word in text) + 0.1 for word in ("ramen", "beagle")] for text in texts]


@pytest.mark.parametrize(("mode", "user"), [("sync", None), ("async", None), ("sync", "owner")])
def test_it_answers_as_the_in_memory_store_does(assistant, mode, user):
    stores = MemoryhubStore(assistant, memories=USER_FIRST, user=user), InMemoryStore()

    def both(method, arguments, options):
        ours, theirs = (
            asyncio.run(getattr(store, f"a{method}")(*arguments, **options))
            if mode == "async"
            else getattr(store, method)(*arguments, **options)
            for store in stores
        )
        assert comparable(ours) == comparable(theirs), (method, arguments, options)

    for item in ITEMS:
        both("put", item, {})
    for read in READS:
        both(*read)
    food = ("ada", "memories"), "food"
    both("put", [*food, {}], {})
    both("get", food, {})
    both("batch", [[PutOp(*food, {"n": 1}), GetOp(*food), PutOp(*food, {"n": 2})]], {})
    both("get", food, {})
    for _ in range(2):
        both("delete", food, {})
    both("search", [()], {})


def test_a_query_ranks_as_the_in_memory_store_does(store):
    reference = InMemoryStore(index={"dims": 2, "embed": by_topic})
    for each in (store, reference):
        for item in ITEMS[:2]:
            each.put(*item)
        each.put(("ada", "drafts"), "best", {"text": "ramen beagle"})

    for options in ({}, {"limit": 1}, {"offset": 1}, {"filter": {"stars": 5}, "limit": 1}):
        ours, theirs = (
            each.search(("ada", "memories"), query="a beagle", **options)
            for each in (store, reference)
        )
        assert comparable(ours) == comparable(theirs)
        assert all(item.score is not None for item in ours)


def test_deleting_an_item_spares_others_that_hold_or_held_its_value(store):
    tea, coffee = {"text": "Likes tea."}, {"text": "Likes coffee."}
    store.put(("ada", "a"), "going", coffee)
    store.put(("ada", "a"), "going", tea)
    store.put(("ada", "a"), "same", tea)
    store.put(("ada", "b"), "going", tea)
    store.put(("ada", "b"), "earlier", coffee)

    store.delete(("ada", "a"), "going")

    assert [item.value for item in store.search(("ada",))] == [tea, tea, coffee]


def test_items_are_notes_that_a_person_can_correct_and_erase(store, assistant):
    ada = assistant.user("ada")
    store.put(("ada", "facts"), "pet", {"memory": "Has a beagle."})
    store.put(("ada", "facts"), "car", {"about": "Drives a Volvo.", "n": 1}, index=["about"])

    car, pet = ada.notes.list()
    assert (car.text, pet.text) == ("Drives a Volvo.", "Has a beagle.")
    ada.notes.update(pet.id, text="Has a poodle.")
    assert store.get(("ada", "facts"), "pet").value == {"memory": "Has a poodle."}
    ada.notes.retire(pet.id)
    assert store.get(("ada", "facts"), "pet") is None
    ada.forget()
    assert store.list_namespaces() == []


def test_notes_from_other_doors_are_items(assistant):
    store = MemoryhubStore(assistant, memories=("memories", "{user}"))
    notes, namespace = assistant.user("ada").notes, ("memories", "ada")
    bees, goats = notes.add("Keeps bees.", metadata={"langgraph": 1}), notes.add("Milks goats.")

    assert store.get(namespace, bees.id).value == {"text": "Keeps bees."}
    assert store.get(("memories", "bob"), bees.id) is None
    store.put(namespace, bees.id, {"text": "Keeps wasps."})
    store.delete(namespace, goats.id)

    assert [(note.id, note.text) for note in notes.list()] == [(bees.id, "Keeps wasps.")]
    assert [item.key for item in store.search(("memories",))] == [bees.id]
    with pytest.raises(InvalidNamespaceError, match="must name a user"):
        store.put(("memories",), "key", {"text": "Whose?"})


def test_a_secret_is_refused(store):
    with pytest.raises(RefusedError):
        store.put(("ada", "facts"), "login", {"text": "My password is hunter2!x9"})


def test_with_no_arguments_an_ambiguous_namespace_is_refused(assistant):
    store, tea = MemoryhubStore(assistant), {"text": "Likes tea."}
    for namespace in [("memories", "ada"), ("memories",), ("prefs", "ada"), ("a", "memories", "b")]:
        with pytest.raises(InvalidNamespaceError, match=r'memories=\("memories", "{user}"\)'):
            store.batch([PutOp(("bob", "memories"), "drink", tea), PutOp(namespace, "drink", tea)])
        with pytest.raises(InvalidNamespaceError):
            store.search(namespace)
    assert not list(assistant.users())

    store.put(("ada", "memories"), "drink", tea)
    assert [item.value for item in store.search(("ada",))] == [tea]
