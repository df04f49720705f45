import random
from datetime import timedelta

import pytest
from django.db.models import F

from apps.language import reader
from apps.learning.models import CurationRound
from apps.learning.services import passes
from apps.memories.models import Note

TWINS = ["I really prefer dark mode in the editor", "I prefer dark mode in my editor"]
GARDEN = [f"Grows {plant} in the garden" for plant in ("kale", "figs", "mint", "plums", "leeks")]


@pytest.fixture
def curate(api, run_jobs, job):
    def result(by=api, **body):
        accepted = by.post("/agents/helper/curate", **body).json()
        run_jobs()
        assert job(accepted)["status"] == "done", job(accepted)
        return job(accepted)["result"]

    return result


@pytest.fixture
def upload(api, agent):
    return lambda *names: api.put("/agents/helper/catalog", names=list(names))


def state():
    return list(Note.objects.order_by("id").values())


@pytest.mark.parametrize(
    ("fuller", "other"),
    [
        ("Prefers tea over coffee", "Prefers coffee over tea"),
        ("Sister is allergic to tree nuts", "Allergic to tree nuts"),
        ("Lived in Oslo", "Lives in Oslo"),
        ("Drinks black coffee but not daily", "Drinks black coffee daily"),
        ("Has 3 cats", "Has 2 cats"),
        ("Writes C++ at work", "Writes C# at work"),
        ("Flies to Oslo on Mondays", "Flies from Oslo on Mondays"),
        ("Is a friend of his sister", "Is a friend"),
    ],
)
def test_notes_that_only_look_alike_are_not_duplicates(write, curate, fuller, other):
    write(fuller), write(other)

    assert curate(user="ada")["counts"]["merge"] == 0


def test_duplicates_are_merged_once(write, curate, api):
    sources = [write(text)["id"] for text in TWINS]
    write("Likes tea")
    before = state()

    assert curate(user="ada", dry_run=True)["counts"]["merge"] == 1
    assert state() == before
    (step,) = curate(user="ada")["steps"]
    merged = api.get(f"/agents/helper/notes/{step['note_id']}").json()
    assert (sorted(merged["merged_from"]), merged["text"]) == (sources, TWINS[0])
    after = state()
    assert curate(user="ada")["reason"] == "nothing_to_curate"
    assert state() == after
    runs = api.get("/agents/helper/curations", user="ada").json()["results"]
    assert [(it["dry_run"], it["active_before"], it["active_after"]) for it in runs] == [
        (False, 3, 2),
        (True, 3, 2),
    ]


def test_an_undone_merge_is_not_made_again(write, curate, api, notes):
    for text in TWINS:
        write(text)
    (step,) = curate(user="ada")["steps"]

    assert api.post(f"/agents/helper/notes/{step['note_id']}/unmerge").status_code == 200
    curate(user="ada")
    assert notes(status="all") == notes() == TWINS
    assert api.post(f"/agents/helper/notes/{step['source_ids'][0]}/unmerge").status_code == 409


def test_keyed_notes_and_a_switched_off_agent_are_not_merged(write, curate, configure, notes):
    write(TWINS[0], key="theme")
    write(TWINS[1])
    curate()
    configure(dedup_and_merge=False)
    for text in TWINS:
        write(text, user="bo")
    curate()

    assert notes() == notes("bo") == TWINS


def test_notes_that_were_written_without_the_model_are_compared_later(
    write, curate, notes, monkeypatch
):
    with monkeypatch.context() as missing:
        missing.setattr(reader.model._keeper, "get", lambda: None)
        write("I live in Oslo"), write("I moved to Bergen")
        write("I work at Acme"), write("I work at Globex")
    counts = curate(user="ada")["counts"]

    assert (counts["supersede"], counts["contradict"]) == (1, 1)
    assert notes(status="superseded") == ["I live in Oslo"]
    assert curate(user="ada")["steps"] == []


def test_a_crowded_topic_is_compressed_only_when_that_is_on(write, curate, configure, notes):
    for text in GARDEN:
        write(text)
    assert curate(user="ada")["steps"] == []

    configure(compression=True)
    curate(user="ada")
    assert notes() == ["; ".join(GARDEN) + "."]
    assert curate(user="ada")["steps"] == []


def test_correcting_one_fact_of_a_compression_spares_the_others(
    write, curate, configure, notes, learn
):
    configure(compression=True)
    for text in GARDEN:
        write(text)
    curate(user="ada")
    learn("I no longer grow figs.")

    assert set(GARDEN) - set(notes()) == {"Grows figs in the garden"}


def test_a_note_is_retired_when_all_its_catalog_objects_have_gone(write, curate, upload, notes):
    upload("sales.orders", "refunds", "orders")
    gone = "Revenue comes from sales.orders"
    for text in (gone, "Join sales.orders to the refunds table", "Orders pizza on Fridays"):
        write(text)
    upload()
    assert curate(user="ada")["steps"] == []

    assert upload("refunds").json() == {"count": 1, "added": 1, "removed": 0}
    curate(user="ada")
    assert notes(status="retired") == [gone]


def test_a_note_that_a_person_brought_back_is_not_retired_again(write, curate, upload, api):
    note = write("Ask Bo first", catalog_objects=["legacy"])
    upload("current")
    assert curate(user="ada")["counts"]["retire"] == 1

    api.post(f"/agents/helper/notes/{note['id']}/reactivate")
    assert curate(user="ada")["steps"] == []


def test_a_learned_note_gets_its_catalog_objects(upload, learn):
    upload("fct_orders", "dim_users")
    learn("Remember that fct_orders has one row per line item.")

    assert Note.objects.get().catalog_objects == ["fct_orders"]


def test_a_bad_catalog_leaves_the_last_one(upload, api):
    upload("orders")

    assert upload("users", "?!").status_code == 400
    assert [it["name"] for it in api.get("/agents/helper/catalog").json()["results"]] == ["orders"]


def test_the_model_words_a_merge(fake_llm, write, curate, notes):
    for text in TWINS:
        write(text)
    fake_llm.reply({"text": "Likes dark mode in the editor"})

    assert curate(user="ada")["tokens_used"] == 15
    assert notes() == ["Likes dark mode in the editor"]


def test_a_merge_into_another_language_is_refused(fake_llm, write, curate, notes):
    originals = ["用户喜欢喝绿茶", "用户很喜欢喝绿茶"]
    for text in originals:
        write(text)
    fake_llm.always({"text": "The user likes green tea"})

    assert [step["reason"] for step in curate(user="ada")["steps"]] == ["language_changed"]
    assert notes() == originals
    assert (curate(user="ada")["steps"], len(fake_llm.requests)) == ([], 1)


def test_curation_reaches_only_whom_the_caller_does(write, curate, key_api, api, notes):
    for text in TWINS:
        write(text)
        write(text, user="bo")
        write(text, user="sue", channel="web")
    api.post("/agents/helper/pause", user="bo")

    assert curate(user="nobody")["counts"]["merge"] == 0
    assert curate(by=key_api())["counts"]["merge"] == 1
    assert notes("bo") == notes("sue", channel="web") == TWINS


def test_the_daily_round_looks_only_at_users_whose_notes_changed(write, run_jobs, notes):
    assert passes.queue_daily_curation() == 0
    for text in TWINS:
        write(text, user="quiet")
    Note.objects.update(updated_at=F("updated_at") - timedelta(days=3))
    for text in TWINS:
        write(text)
    assert passes.queue_daily_curation() == 0

    CurationRound.objects.update(created_at=F("created_at") - timedelta(days=1))
    assert passes.queue_daily_curation() == 1
    run_jobs()
    assert (len(notes()), len(notes("quiet"))) == (1, 2)


@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_notes_grows_or_leaves_work_for_a_second_run(write, curate, configure, seed):
    configure(compression=True)
    chance = random.Random(seed)
    verbs = ["Likes", "The user loves", "Does not like", "Now likes", "Lives in", "Now lives in"]
    things = ["Oslo", "Lima", "green tea", "green tea with milk", "black tea", "tea cakes", "tea"]
    for text in (*TWINS, *GARDEN):
        write(text)
    for _ in range(25):
        write(f"{chance.choice(verbs)} {chance.choice(things)}")
    active = Note.objects.filter(status="active")
    before = active.count()

    assert curate(user="ada")["steps"]
    assert active.count() <= before
    after = state()
    assert curate(user="ada")["steps"] == []
    assert state() == after
