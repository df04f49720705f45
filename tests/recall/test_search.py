from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from apps.audit.models import Entry
from apps.index import cache
from apps.index.models import Entry as IndexEntry
from apps.memories.models import Note
from apps.recall import services
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from tests.support.notes import supersede


def test_kinds_are_merged_best_first_and_cut_at_the_limit(ask, note, talk):
    note("Has a dog called Rex")
    note("Works at a bank")
    talk({"role": "user", "content": "My dog chewed the sofa", "id": "m1"}, "It is raining")
    results = ask("search", query="dog", limit=3)["results"]
    assert {(r["kind"], r.get("message_id")) for r in results[:2]} == {
        ("note", None),
        ("message", "m1"),
    }
    assert len(results) == 3
    assert [r["score"] for r in results] == sorted((r["score"] for r in results), reverse=True)


def test_explain_names_the_signals(ask, note):
    note("Has a dog called Rex")
    [result] = ask("search", query="dog", explain=True)["results"]
    assert {"relevance", "keywords", "meaning"} <= set(result["explain"])


@pytest.mark.parametrize(
    ("query", "text"), [("汇率", "我每天都关注美元汇率的变化"), ("err-4012", "Saw ERR-4012 twice")]
)
def test_keywords_serve_with_semantic_search_off(configure, note, found, context, query, text):
    configure(semantic_search=False)
    for each in (text, "他喜欢在周末爬山", "Likes green tea"):
        note(each)
    assert found(query) == [text]
    assert text in context(query)["text"]


def copy_user(subject, *, users, copies):
    """More users, each with many copies of this one's note and of its index entry."""
    Subject.objects.bulk_create(
        Subject(agent=subject.agent, channel="api", digest=f"copy-{n}", standing=subject.standing)
        for n in range(users)
    )
    note_id = "md5(other.id::text || n)::uuid"
    notes = {"id": note_id, "subject_id": "other.id", "text_digest": "n::text"}
    entries = {"id": "nextval('index_entry_id_seq')", "item_id": note_id, "scope_id": "other.id"}
    with connection.cursor() as cursor:
        for model, owner, changed in (Note, "subject_id", notes), (IndexEntry, "scope_id", entries):
            table, names = model._meta.db_table, [each.column for each in model._meta.fields]
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(names)}) "
                f"SELECT {', '.join(changed.get(name, f'own.{name}') for name in names)} "
                f"FROM {table} own, workspaces_subject other, generate_series(1, %s) n "
                f"WHERE own.{owner} = %s AND starts_with(other.digest, 'copy-')",
                [copies, subject.id],
            )


def test_other_users_do_not_change_the_results(ask, note):
    for n in range(30):
        note(f"Keeps plant number {n} in the {('kitchen', 'hall', 'study')[n % 3]}")
    alone = ask("search", query="kitchen plant")
    note("Keeps a plant in the kitchen", user="bob")
    copy_user(Subject.objects.get(external_id="bob"), users=50, copies=1000)
    assert Note.objects.count() == IndexEntry.objects.count() > 50_000
    cache.discard(Subject.objects.get(external_id="ada").id)
    assert ask("search", query="kitchen plant") == alone


def test_as_of_finds_each_employer_in_turn(system, configure, talk, learn, found):
    configure(retention_days=None)
    notes = []
    for year, firm in (2020, "Acme"), (2022, "Bolt"), (2024, "Core"):
        said = {"role": "user", "content": f"I work at {firm}", "at": f"{year}-01-01T12:00:00Z"}
        notes.append(learn(*talk(said), f"Works at {firm}"))
        for old in notes[-2:-1]:
            supersede(system, old, notes[-1], notes[-1].valid_from)
    assert found("employer", kinds=["note"]) == ["Works at Core"]
    assert found("employer", kinds=["note"], as_of="2019-06-01") == []
    assert found("employer", kinds=["note"], as_of="2021-06-01T00:00:00Z") == ["Works at Acme"]
    assert found("employer", kinds=["note"], as_of="2022-01-01") == ["Works at Bolt"]
    assert len(found("work", kinds=["message"], as_of="2021-06-01")) == 1
    assert found("where do I work", as_of="2023-01-01", limit=1) == ["Works at Bolt"]


def test_as_of_gives_a_keyed_note_as_it_read_then(api, agent, found):
    start = timezone.now()
    for days, firm in enumerate(["Acme", "Bolt", "Core"]):
        with time_machine.travel(start + timedelta(days=days)):
            api.post("/agents/helper/notes", user="ada", key="job", text=f"Works at {firm}")
    assert found("works", as_of=(start + timedelta(hours=36)).isoformat()) == ["Works at Bolt"]


def test_the_store_overrules_a_stale_index(note, found):
    for n in range(15):
        note(f"Likes tea number {n}")
    note("Grows roses")
    Note.objects.filter(text__contains="tea").update(status=Note.Status.RETIRED)
    assert found("tea", limit=1) == ["Grows roses"]


def test_expired_memory_is_not_served(note, talk, found):
    note("Likes green tea")
    talk("I drink tea daily")
    with time_machine.travel(timezone.now() + timedelta(days=90, seconds=1)):
        assert found("tea") == []


def test_only_shared_stores_need_no_user(api, agent):
    api.post("/project-context", text="Releases ship on Tuesdays")
    assert api.post("/agents/helper/search", query="releases").status_code == 400
    shared = api.post("/agents/helper/search", query="releases", kinds=["project"]).json()
    assert [r["text"] for r in shared["results"]] == ["Releases ship on Tuesdays"]


def test_an_agent_counts_as_use_and_a_member_does_not(note, found, member, agent, ada):
    note("Likes green tea")
    assert services.search(Caller.for_member(member("owner")), agent, ada, "tea")
    assert Note.objects.get().recall_count == 0
    found("tea")
    stored = Note.objects.get()
    assert stored.recall_count == 1
    logged = Entry.objects.filter(event="recall.search")
    assert [entry.object_ids for entry in logged] == [[stored.id]] * 2


@pytest.mark.parametrize(
    "query", ["\x00\ud800", "the", "?", "tea " * 100_000, "on 0001-01-01"], ids=range(5)
)
def test_odd_queries_are_answered(note, talk, ask, query):
    note("Likes green tea")
    talk("I drink tea daily")
    assert "results" in ask("search", query=query)
    assert "text" in ask("context", query=query)


def test_query_counts(key_api, note, talk, django_assert_num_queries):
    note("Likes green tea")
    talk("I drink tea daily")
    api = key_api()
    body = {"user": "ada", "query": "tea", "kinds": ["message"]}
    api.post("/agents/helper/search", **body)
    with django_assert_num_queries(5):  # key, subject, survey, messages, audit
        api.post("/agents/helper/search", **body)


def test_a_sentence_counts_apart_from_the_chatter_around_it(ask, talk):
    chatter = "Hi there, good to hear from you! {} Anyway, how was your week at the office?"
    talk(chatter.format("It has been so cold here."), "Just one sentence about the weather")
    ask("search", query="weather")  # so that the next messages join a cached scope
    talk(chatter.format("I took up taekwondo."), thread="t2")
    best = ask("search", query="martial arts", kinds=["message"], explain=True)["results"][0]
    assert "taekwondo" in best["text"]
    assert best["explain"]["best_sentence"] > 0
