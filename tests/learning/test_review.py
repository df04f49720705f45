from datetime import timedelta

import pytest
from django.utils import timezone

from apps.conversations.models import Thread
from apps.learning.services import passes
from apps.memories.models import Note

FIX = [
    "The build fails with a lockfile error.",
    {"role": "assistant", "content": "Delete the node_modules folder and run npm ci."},
    "That fixed it",
]


@pytest.fixture
def review(api, run_jobs, job):
    def result(**body):
        accepted = api.post("/agents/helper/review", **{"user": "ada", **body}).json()
        run_jobs()
        return job(accepted)["result"]

    return result


@pytest.fixture
def complain(api, run_jobs, job):
    def result(comment):
        body = {"user": "ada", "thread": "t1", "rating": "down", "comment": comment}
        accepted = api.post("/agents/helper/feedback", **body).json()
        run_jobs()
        return job(accepted)["result"]

    return result


def test_a_confirmed_fix_becomes_the_threads_one_lesson(say, review):
    say(*FIX)

    assert [entry["action"] for entry in review(thread="t1")["saved"]] == ["added"]
    lesson = Note.objects.get(kind="recovery")
    assert (lesson.source, lesson.lesson_of.name) == ("review", "t1")
    assert review(thread="t1")["reason"] == "nothing_new"
    assert Note.objects.get(kind="recovery").version == lesson.version


def test_it_records_why_it_saved_nothing(say, review, api):
    say("What time is it?")

    assert review()["reason"] == "no_lesson"
    (recorded,) = api.get("/agents/helper/reviews", user="ada").json()["results"]
    assert (recorded["reason"], recorded["lesson_id"]) == ("no_lesson", None)


def test_a_thumbs_down_updates_the_lesson_at_once(say, review, complain):
    say(*FIX)
    review()
    lesson = Note.objects.get(kind="recovery")
    result = complain("Always give me commands for pnpm, never npm.")

    assert [(it["note_id"], it["action"]) for it in result["saved"]] == [
        (str(lesson.id), "updated")
    ]
    lesson.refresh_from_db()
    assert "pnpm" in lesson.text
    assert lesson.evidence.last().feedback


def test_a_retired_lesson_does_not_come_back_when_the_thread_resumes(say, review, api):
    say(*FIX)
    note_id = review()["saved"][0]["note_id"]
    api.post(f"/agents/helper/notes/{note_id}/retire")
    say("What time is it?")

    assert review()["reason"] == "retired"
    assert not Note.objects.filter(kind="recovery", status="active").exists()


@pytest.mark.parametrize(("tool", "lessons"), [("run_sql", 1), ("mcp_run_sql", 0)])
def test_a_recovery_from_the_agents_own_tool_may_quote_the_assistant(say, review, tool, lessons):
    say(
        "How many orders were there?",
        {"role": "tool", "name": tool, "content": "no such column: day", "is_error": True},
        {"role": "tool", "name": tool, "content": "42"},
        {"role": "assistant", "content": "The query failed on day, so I used order_date instead."},
    )

    assert len(review()["saved"]) == lessons


def test_nothing_is_saved_from_a_throwaway_thread_or_for_a_paused_user(say, review, api):
    say(*FIX, thread="test", throwaway=True)
    say(*FIX)
    assert review(thread="test")["reason"] == "throwaway"

    api.post("/agents/helper/pause", user="ada")
    assert review(thread="t1")["reason"] == "paused"


def test_an_unknown_user_has_nothing_to_review(review, say, api):
    say(*FIX)

    assert review(user="nobody")["reason"] == "nothing_new"
    assert api.post("/agents/helper/review", user="ada", thread="t9").status_code == 404


def test_idle_threads_are_queued_once(say, run_jobs):
    say(*FIX)
    say("Hello", thread="busy")
    Thread.objects.filter(name="t1").update(review_due_at=timezone.now() - timedelta(seconds=1))

    assert [passes.queue_due_reviews(), passes.queue_due_reviews()] == [1, 0]
    run_jobs()
    assert Thread.objects.get(name="t1").lesson


def fixed(remedy, tool="Bash"):
    def ran(command, output="", failed=False):
        use = {"type": "tool_use", "id": "1", "name": tool, "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": "1", "content": output, "is_error": failed}
        return {"role": "assistant", "content": [use, result]}

    return [
        ran("npm test", "Error: Cannot find module 'sharp'", failed=True),
        *(ran(remedy), ran("npm test")),
        {"role": "assistant", "content": f"The tests pass. The sharp module needed {remedy}."},
    ]


def test_a_fix_is_reviewed_at_once_and_a_newer_one_takes_its_place(say, notes, run_jobs):
    for thread, remedy in (("t1", "npm ci"), ("t2", "npm rebuild")):
        say("Run the tests.", *fixed(remedy), thread=thread)
        assert passes.queue_due_reviews() == 1
        run_jobs()
    say("Thanks.", {"role": "assistant", "content": "Welcome."}, thread="t2")

    assert passes.queue_due_reviews() == 0
    assert notes() == [
        "`npm test` failed with “Error: Cannot find module 'sharp'”. Fixed after `npm rebuild`. "
        "The sharp module needed npm rebuild."
    ]


def test_a_forgotten_fix_is_not_worded_again_from_the_calls(say, review, api, notes):
    say("Run the tests.", *fixed("npm ci"))
    assert api.delete(f"/agents/helper/notes/{review()['saved'][0]['note_id']}").status_code < 300
    say("What time is it?")
    review()

    assert notes() == []


def test_confirmed_advice_keeps_the_pasted_error_and_the_command(say, review):
    log = "```\n> vite build\nError: EMFILE: too many open files, watch\n    at FSWatcher\n```"
    preamble = "Good question, and sorry about that. " + "This comes up rather often. " * 15
    advice = f"{preamble}Raise the limit on open files:\n```sh\nulimit -n 10240\n```\nGood luck!"
    say(
        f"The build dies:\n{log}",
        {"role": "assistant", "content": "Try it again."},
        "Same thing.",
        {"role": "assistant", "content": advice},
        "That fixed it",
    )
    review()

    assert Note.objects.get(kind="recovery").text == (
        "Problem: The build dies: “Error: EMFILE: too many open files, watch” "
        "Fix that worked: Raise the limit on open files: `ulimit -n 10240`"
    )
