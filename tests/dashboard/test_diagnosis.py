from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from apps.jobs.models import Job
from apps.knowledge.services import add_document
from apps.memories.models import Note
from apps.memories.services import retire_note
from apps.schemas.models import FieldValue


@pytest.fixture
def findings(api, agent, browse):
    """The checks that did not pass, by code. The page of each fix must open."""
    admin = browse("admin")

    def diagnose(**query):
        checks = api.get("/agents/helper/diagnosis", **query).json()["checks"]
        found = {check["code"]: check for check in checks if check["verdict"] != "ok"}
        for page in filter(None, (check["page"] for check in found.values())):
            assert admin.get(page, follow=True).status_code == 200, page
        found.pop("embedding_model", None)  # depends on the machine
        return found

    return diagnose


def test_nothing_is_found_when_all_is_well(findings, say):
    say("I live in Oslo.")
    assert findings(user="ada", about="oslo") == {}


def test_switches_documents_and_teams(findings, api, system, agent):
    api.patch("/agents/helper", memory_enabled=False, auto_extract=False)
    api.post("/teams", slug="crew", name="Crew", members=[{"agent": "helper", "can_write": False}])
    add_document(system, agent, file=ContentFile(b"Refunds take a week.", name="help.txt"))

    assert set(findings()) == {"memory_enabled", "auto_extract", "team_writer", "documents"}


def test_the_master_switch_is_an_admins_to_fix(findings, owner, workspace):
    workspace.memory_enabled = False
    workspace.save()

    assert set(findings()) == {"master_switch"}
    assert "Ask an admin" in owner.get("/agents/helper/diagnosis").text


def test_a_user_under_another_channel_is_pointed_out(findings, ada_note):
    known = findings(user="ada", channel="slack")["known"]
    assert known["verdict"] == "problem"
    assert "1 other user" in known["detail"]


def test_a_pause_and_what_was_said_during_it(findings, api, say):
    api.post("/agents/helper/pause", user="ada")
    say("I live in Oslo.")

    found = findings(user="ada", about="Oslo")

    assert set(found) == {"paused", "confined", "about"}
    assert "paused" in found["about"]["detail"]


def test_expired_and_retired_notes(findings, system, write, ada_note):
    Note.objects.update(renewed_at=timezone.now() - timedelta(days=91))
    retire_note(system, write("Likes tea"))

    assert set(findings(user="ada")) == {"expired", "retired"}
    assert "expired" in findings(user="ada", about="pixel")["about"]["title"]
    assert "retired" in findings(user="ada", about="tea")["about"]["title"]


def test_an_expired_profile_value(findings, ada_profile):
    assert findings(user="ada", about="addie") == {}
    FieldValue.objects.update(renewed_at=timezone.now() - timedelta(days=91))
    assert "expired" in findings(user="ada", about="addie")["about"]["title"]


def test_a_statement_that_a_rule_turned_down(findings, say):
    say("I'm a Catholic.")
    assert "rejected.sensitive" in findings(user="ada")


def test_a_failed_job_is_shown_and_retried(findings, owner, say):
    job = Job.objects.filter(id=say("Hello")["job"])
    job.update(status="failed", error="The model did not answer.")
    assert "The model did not answer." in owner.get(findings()["jobs_failed"]["page"]).text

    owner.post(f"/jobs/{job.get().id}/retry")

    assert findings() == {}
    job.update(created_at=timezone.now() - timedelta(minutes=5))
    assert set(findings()) == {"jobs_waiting"}


@pytest.mark.parametrize(
    "query", [{"user": "no address", "channel": "email"}, {"about": "tea"}, {"channel": "x"}]
)
def test_a_question_that_names_nobody_is_answered_on_the_form(owner, agent, query):
    response = owner.get("/agents/helper/diagnosis", query)
    assert response.status_code == 200
    assert response.context["form"].errors


def test_an_agents_key_reads_neither_checks_nor_figures(key_api):
    for route in ("diagnosis", "insights"):
        assert key_api().get(f"/agents/helper/{route}").status_code == 403


@pytest.fixture
def traced(api, owner):
    def follow(about):
        page = owner.get("/agents/helper/diagnosis", {"user": "ada", "about": about})
        found = api.get("/agents/helper/diagnosis", user="ada", about=about).json()
        (check,) = (check for check in found["checks"] if check["code"] == "about")
        assert check["title"] in page.text
        trace = found["trace"]
        says = " ".join(step["says"] for step in trace["steps"])
        return trace["match"], trace["stopped_at"], check["verdict"], says

    return follow


def test_words_are_followed_as_far_as_they_got(traced, api, say, system, write):
    retire_note(system, write("Steals the remote at parties"))
    write("I like coffee")
    pixel = write("Has a Pixel 8")
    say("I'm a Catholic.", {"role": "assistant", "content": "The Zanzibar plan is cheapest."})
    api.patch("/agents/helper", auto_extract=False)
    say("Meine Schwester wohnt in München.", thread="t2")

    for inside_a_word in ("tea", "art", "?!"):
        assert traced(inside_a_word)[:3] == ("none", "said", "problem")
    assert traced("PIXELS")[:3] == ("words", None, "ok")
    assert traced("party")[:3] == ("words", "served", "problem")
    assert "sensitive topic" in traced("catholic")[3]
    assert "The assistant said it" in traced("zanzibar")[3]
    assert traced("Munchen")[:3] == ("words", "learned", "notice")  # the message is served
    match, stopped_at, _, says = traced("Her sister lives in Munich")
    assert (match, stopped_at) == ("meaning", "learned")
    assert "Auto-extract is off" in says

    api.patch("/agents/helper", memory_enabled=False)
    assert traced("pixel")[1:3] == ("served", "problem")
    pixel.refresh_from_db()
    assert pixel.recall_count == 0
