from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
import time_machine
from django.db import connection, transaction

from apps.index import cache, loading, services, upkeep
from apps.index.models import Change, Entry
from apps.index.selectors import similar
from apps.index.services import Indexable

pytestmark = pytest.mark.django_db
AT = datetime(2024, 5, 1, tzinfo=UTC)


@pytest.fixture
def scope():
    return uuid4()


def put(scope, *texts, id=None, kind="note", embed=False, **fields):
    items = [Indexable(id or uuid4(), kind, text, AT, **fields) for text in texts]
    services.put(scope, services.prepare(items, embed=embed))
    return [item.id for item in items]


def found(scope, text):
    return [each.id for each in similar(scope, "note", text, embed=False)]


def test_similar_ranks_by_meaning_and_keywords(scope):
    dog, _ = put(scope, "Has a dog called Rex", "Works at a bank", embed=True, speaker="Ann")
    best, *_ = similar(scope, "note", "owns a puppy")
    assert (best.id, best.keyword) == (dog, 0)
    assert best.cosine > 0.3


def test_a_cached_scope_follows_every_kind_of_write(scope):
    tea, coffee = put(scope, "likes tea", "likes coffee")
    assert found(scope, "tea") == [tea]
    put(scope, "likes mate", id=tea)
    assert (found(scope, "tea"), found(scope, "mate")) == ([], [tea])
    services.amend(scope, [tea], historical=True)
    assert found(scope, "likes") == [coffee]
    services.amend(scope, [tea], historical=False)
    services.remove(scope, [coffee])
    assert found(scope, "likes") == [tea]


def test_a_write_is_read_by_difference(scope, monkeypatch, django_assert_num_queries):
    put(scope, *(f"note {n}" for n in range(50)))
    found(scope, "note")
    with django_assert_num_queries(1):
        found(scope, "note")
    read, entries_since = [], loading.entries_since

    def counting(*args):
        batches = list(entries_since(*args))
        read.extend(len(batch.records) for _, batch in batches)
        return batches

    monkeypatch.setattr(loading, "entries_since", counting)
    new = put(scope, "a zebra")
    assert found(scope, "zebra") == new
    assert read == [1]


def test_a_scope_larger_than_a_page_loads_whole(scope, monkeypatch):
    monkeypatch.setattr(loading, "PAGE", 3)
    ids = put(scope, *(f"note {n}" for n in range(9)))
    assert set(found(scope, "note")) == set(ids)


def test_a_scope_made_again_is_not_served_from_another_process_cache(scope, monkeypatch):
    put(scope, "likes tea")
    assert found(scope, "tea")
    monkeypatch.setattr(cache, "discard", lambda scope_id: None)
    assert services.drop_scope(scope) == 1
    coffee = put(scope, "likes coffee")
    assert found(scope, "likes") == coffee


def test_a_write_that_was_rolled_back_leaves_the_cache(scope):
    tea = put(scope, "likes tea")
    with transaction.atomic():
        services.remove(scope, tea)
        assert found(scope, "tea") == []
        transaction.set_rollback(True)
    put(scope, "has a cat")
    assert found(scope, "tea") == tea


def test_a_cache_older_than_the_pruned_log_reloads(scope):
    tea, coffee = put(scope, "likes tea", "likes coffee")
    found(scope, "likes")
    services.remove(scope, [tea])
    put(scope, "has a cat")
    with time_machine.travel(datetime.now(UTC) + timedelta(hours=2)):
        upkeep.prune_changes()
    assert Change.objects.filter(scope_id=scope).count() == 1
    assert found(scope, "likes") == [coffee]


@pytest.mark.django_db(transaction=True)
def test_threads_sharing_a_cached_scope_each_read_their_own_writes(scope):
    def write_and_read(word):
        try:
            for _ in range(10):
                ids = put(scope, word)
                assert found(scope, word) == ids
                services.remove(scope, ids)
                assert found(scope, word) == []
            return put(scope, f"kept {word}")[0]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        kept = set(pool.map(write_and_read, ["tea", "gin", "rum", "ale"]))
    assert set(found(scope, "kept")) == kept


def test_the_cache_is_bounded(settings):
    settings.INDEX_CACHE_MB = 0
    for scope in (uuid4() for _ in range(8)):
        tea = put(scope, "likes tea")
        assert found(scope, "tea") == tea
    largest = max(copy.counted_bytes for copy in cache._copies.values())
    assert cache.size_in_bytes() - largest < 40_000


def test_a_scope_larger_than_the_cache_is_not_pushed_out_by_small_ones(
    scope, settings, django_assert_num_queries
):
    settings.INDEX_CACHE_MB = 0.1
    for other in list(cache._copies):
        cache.discard(other)
    put(scope, *(" ".join(f"w{n}x{m}" for m in range(100)) for n in range(150)))
    found(scope, "tea")
    assert cache.size_in_bytes() > 0.1 * 2**20
    for small in (uuid4() for _ in range(3)):
        put(small, "likes tea")
        found(small, "tea")
    with django_assert_num_queries(1):
        found(scope, "tea")


def test_the_index_holds_no_text(scope):
    put(scope, "zanzibar", speaker="Zanzibar")
    assert "zanz" not in repr(list(Entry.objects.values())).lower()


def test_comparing_one_kind_reads_no_other_until_it_is_wanted(scope):
    [note] = put(scope, "likes tea")
    [message] = put(scope, "more tea", kind="message")
    assert found(scope, "tea") == [note]
    assert list(cache._copies[scope].shelves) == ["note"]
    assert [each.id for each in similar(scope, "message", "tea", embed=False)] == [message]
    assert found(scope, "tea") == [note]
