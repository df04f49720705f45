"""Expiry, cleanup, pause and the two off switches, against a moving clock."""

from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.audit.models import Entry
from apps.conversations.models import Message, Thread
from apps.knowledge.services import add_attachment
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import retention, services, tasks
from apps.privacy.models import Receipt
from apps.recall.services import context
from apps.schemas.services import save_schema, update_profile
from apps.teams.services import Draft, create_team, write_entries
from apps.transfer import services as transfer
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from tests.privacy.planting import SCHEMA
from tests.support.scan import tables_holding

AGENT = "/agents/helper"


def reply(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def pass_days():
    with time_machine.travel(timezone.now()) as clock:
        yield lambda days: clock.shift(timedelta(days=days))


@pytest.fixture
def served(api):
    """All that an agent gets for a query, from context and from search."""

    def ask(query, user="ada", **options):
        answers = [
            api.post(f"{AGENT}/{route}", user=user, query=query, **options)
            for route in ("context", "search")
        ]
        assert [answer.status_code for answer in answers] == [200, 200]
        return " ".join(
            [answers[0].json()["text"], *(i["text"] for i in answers[1].json()["results"])]
        )

    return ask


def test_what_has_expired_is_never_served_even_without_cleanup(api, plant, served, pass_days):
    api.patch(AGENT, auto_cleanup=False, renew_on_use=False)
    plant("Zq7marker", "ada")
    pass_days(89)
    assert "Zq7marker" in served("Zq7marker", thread="thread Zq7marker")
    pass_days(2)
    retention.clean_up()
    assert "Zq7marker" not in served("Zq7marker", thread="thread Zq7marker")
    assert api.get(f"{AGENT}/notes", user="ada").json()["results"] == []
    assert api.get(f"{AGENT}/notes", user="ada", expired=True).json()["results"]


def test_cleanup_empties_every_store_and_then_drops_the_user(
    plant, pass_days, committed, stored_files, monkeypatch
):
    monkeypatch.setattr(retention, "SUBJECTS_PER_QUERY", 1)
    plant("Zq7first")
    plant("Zq7second", "Zq7token", "widget", "Zq7sub")
    pass_days(60)
    later = plant("Bystander")
    pass_days(31)

    with committed():
        tasks.clean_up()

    assert tables_holding("Zq7") == set()
    assert stored_files() == [b"The deeds of Bystander"]
    assert Subject.objects.get() == later
    logged = Entry.objects.filter(event="retention.expire")
    assert [entry.counts["messages"] for entry in logged] == [4, 4]
    tasks.clean_up()
    assert logged.count() == 2
    assert tasks.clean_up.name in [each["task"] for each in settings.CELERY_BEAT_SCHEDULE.values()]


def test_unlimited_retention_keeps_everything(api, say, served, pass_days):
    api.patch(AGENT, retention_days=None)
    say("I live in Oslo")
    pass_days(5000)
    retention.clean_up()
    assert "Oslo" in served("Oslo")


@pytest.mark.parametrize("renew_on_use", [True, False])
def test_what_is_in_use_is_renewed(renew_on_use, api, system, ada, member, pass_days):
    api.patch(AGENT, renew_on_use=renew_on_use, semantic_search=False)
    save_schema(system, ada.agent, SCHEMA)
    update_profile(system, ada, values={"nickname": "Addy"}, stage="new")
    texts = ("Likes rooibos", "Owns a kayak", "Plays the oboe", "Drives a van")
    cited = [api.post(f"{AGENT}/notes", user="ada", text=text).json() for text in texts][1]
    pass_days(80)
    api.post(f"{AGENT}/notes", user="ada", text="Likes rooibos")
    memories.count_citations(system, Subject.objects.get(), [cited["id"]])
    assert "oboe" in api.post(f"{AGENT}/context", user="ada", query="oboe").json()["text"]
    assert "van" in context(Caller.for_member(member("owner")), ada.agent, ada, "van").text
    pass_days(80)
    retention.clean_up()
    assert {note.text for note in Note.objects.all()} == set(texts[: 2 + renew_on_use])
    profile = api.get(f"{AGENT}/profile", user="ada").json()
    assert (bool(profile["values"]), bool(profile["stage"])) == (renew_on_use, renew_on_use)


def test_a_pinned_note_is_always_served_and_keeps_its_user(api, agent, served, pass_days):
    api.patch(AGENT, renew_on_use=False)
    note = api.post(f"{AGENT}/notes", user="ada", text="Carries an EpiPen", pinned=True).json()
    assert note["pinned"]
    pass_days(400)
    assert not any(api.get(f"{AGENT}/retention-preview", days=30).json()["counts"].values())
    retention.clean_up()
    assert "EpiPen" in api.post(f"{AGENT}/context", user="ada", query="Hello").json()["text"]
    api.patch(f"{AGENT}/notes/{note['id']}", pinned=False)
    pass_days(89)
    retention.clean_up()
    assert "EpiPen" in served("EpiPen")
    pass_days(2)
    retention.clean_up()
    assert not Subject.objects.exists()


def test_what_awaits_cleanup_does_not_crowd_out_the_rest(api, talk, served, pass_days):
    api.patch(AGENT, auto_cleanup=False)
    talk(*["The kayak, the kayak"] * 400)
    pass_days(91)
    talk("I painted the hull of my old kayak a bright shade of orange", thread="t2")
    assert "orange" in served("kayak")


def test_a_message_dated_in_the_future_counts_as_sent_now(say, pass_days):
    say({"role": "user", "content": "I live in Oslo", "at": "2999-01-01T00:00:00Z"})
    pass_days(91)
    retention.clean_up()
    assert tables_holding("Oslo") == set()


def test_a_thread_stays_as_long_as_something_in_it_does(system, ada, talk, pass_days):
    talk("Hello")
    pass_days(60)
    attachment = add_attachment(system, ada, thread="t1", file=ContentFile(b"x", name="x.txt"))
    Thread.objects.update(last_active_at=timezone.now() - timedelta(days=60))
    pass_days(31)
    retention.clean_up()
    assert not Message.objects.exists()
    assert Thread.objects.get().attachments.get() == attachment


def test_the_preview_says_what_a_shorter_retention_would_expire(api, system, ada, pass_days):
    for text, days in (("Expired already", 50), ("Would expire", 40), ("Would stay", 5)):
        memories.write_note(system, ada, text=text)
        pass_days(days)
    assert api.get(f"{AGENT}/retention-preview", days=30).json()["counts"]["notes"] == 1
    assert not any(api.get(f"{AGENT}/retention-preview", days=180).json()["counts"].values())
    assert api.get(f"{AGENT}/retention-preview", days=7).status_code == 400
    api.patch(AGENT, retention_days=30)
    assert [n["text"] for n in api.get(f"{AGENT}/notes", user="ada").json()["results"]] == [
        "Would stay"
    ]


@pytest.mark.parametrize("switch", [AGENT, "/workspace"])
class TestMemoryOff:
    def test_stops_learning_and_serving_but_not_shared_stores(
        self, switch, api, system, agent, say, served
    ):
        say("I live in Oslo")
        memories.add_statement(system, "The Oslo office closes at five")
        team = create_team(system, slug="desk", members=[{"agent": "helper"}])
        write_entries(system, team, [Draft("status", "All lines are open")])
        api.patch(switch, memory_enabled=False)
        say("I work at Initech", thread="t2")

        while_off = served("Where do I live? Oslo office", thread="t3")
        assert "closes at five" in while_off
        assert "All lines are open" in while_off
        assert "in Oslo" not in while_off
        assert len(api.get(f"{AGENT}/notes", user="ada").json()["results"]) == 1

        api.patch(switch, memory_enabled=True)
        say("Hello again", thread="t2")
        assert "in Oslo" in served("Oslo", thread="t3")
        assert "Initech" not in served("Initech", thread="t3")
        assert "Initech" in served("Initech", thread="t2")

    def test_leaves_erasure_and_retention_running(self, switch, api, say, pass_days):
        say("I live in Oslo")
        say("I live in Bergen", user="bob")
        api.patch(switch, memory_enabled=False)
        assert api.post(f"{AGENT}/forget", user="bob").json()["erased"]["notes"] == 1
        pass_days(91)
        retention.clean_up()
        assert tables_holding("Oslo") | tables_holding("Bergen") == set()


def test_a_paused_user_is_served_adds_nothing_and_can_forget(api, say, served):
    say("I live in Oslo")
    api.post(f"{AGENT}/pause", user="ada")
    say("I work at Initech", thread="t2")
    assert "Oslo" in served("Oslo", thread="t2")
    assert api.delete(f"{AGENT}/notes/{Note.objects.get().id}").status_code == 200
    api.post(f"{AGENT}/resume", user="ada")
    say("Hello again", thread="t2")
    assert not Note.objects.exists()
    assert "Initech" not in served("Initech", thread="t3")
    assert "Initech" in served("Initech", thread="t2")


def test_the_log_and_receipts_follow_their_workspaces_setting(
    api, workspace, outsider, system, ada, pass_days
):
    api.patch("/workspace", audit_retention_days=30)
    services.forget_subject(system, ada)
    others = Entry.objects.exclude(workspace_id=workspace.id).count()
    pass_days(20)
    recent = services.forget_subject(system, ada)
    pass_days(11)
    retention.clean_up()
    assert Receipt.objects.get() == recent
    assert Entry.objects.get(workspace_id=workspace.id).object_ids == [recent.id]
    assert Entry.objects.exclude(workspace_id=workspace.id).count() == others > 0


def test_the_proof_of_an_erased_workspace_is_kept_for_a_year(system, pass_days):
    services.forget_workspace(system)
    pass_days(364)
    retention.clean_up()
    assert Receipt.objects.exists()
    pass_days(2)
    retention.clean_up()
    assert tables_holding(str(system.workspace_id)) == {"audit_ledgerentry"}


def test_the_assistant_cannot_carry_paused_words_into_other_threads(api, say, served):
    api.post(f"{AGENT}/pause", user="ada")
    say("I am leaving Initech")
    api.post(f"{AGENT}/resume", user="ada")
    say("My laptop keeps crashing", reply("Ask Initech before you resign. Update the driver."))
    say("That fixed it", reply("Good. Which city do you live in?"), "Oslo")
    api.post(f"{AGENT}/review", user="ada")
    say("Hello", thread="t2")

    elsewhere = served("Initech resign laptop driver", thread="t2")
    assert "Initech" not in elsewhere
    assert "resign" not in elsewhere
    assert "resign" in served("resign", thread="t1")
    # Replies still explain what the user says after resuming.
    learned = " ".join(Note.objects.values_list("text", flat=True))
    assert "Oslo" in learned
    assert "Update the driver" in learned


def test_quiet_users_cost_cleanup_nothing(system, agent, say, pass_days, monkeypatch):
    monkeypatch.setattr(retention, "SUBJECTS_PER_QUERY", 2)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            retention.clean_up()
        return len(captured)

    with_nobody = queries()
    for number in range(6):
        say("Hello", user=str(number))
    pass_days(60)
    for number in range(6):
        memories.write_note(system, access.identify(system, agent, str(number)), text="Likes tea")
    assert queries() == with_nobody
    pass_days(31)
    retention.clean_up()
    assert not Message.objects.exists()
    assert queries() == with_nobody
    pass_days(60)
    retention.clean_up()
    assert not Subject.objects.exists()


def test_history_is_kept_from_the_day_it_arrives(system, ada, say, served, pass_days):
    at = timezone.now() - timedelta(days=800)
    say({"role": "user", "content": "I live in Oslo", "at": at.isoformat()})
    retention.clean_up()
    assert Note.objects.exists()
    assert "I live in Oslo" in served("Oslo")
    with transfer.export_subject(system, ada) as file:
        pass_days(91)
        transfer.import_file(system, file, who=access.identify(system, ada.agent, "copy"))
    retention.clean_up()
    assert Subject.objects.get().external_id == "copy"
    assert "I live in Oslo" in served("Oslo", user="copy")
    pass_days(91)
    retention.clean_up()
    assert tables_holding("Oslo") == set()


def test_the_upgrade_neither_revives_a_message_nor_shortens_its_time(talk, served, pass_days):
    def dated(text, days):
        at = timezone.now() - timedelta(days=days)
        return {"role": "user", "content": text, "at": at}

    talk(dated("My kayak was green", 91), dated("My kayak is orange", 89))
    upgrade = import_module("apps.conversations.migrations.0003_retention_from_arrival")
    connection.cursor().execute(upgrade.Migration.operations[-1].sql)
    pass_days(30)
    assert "orange" in served("kayak")
    assert "green" not in served("kayak")
