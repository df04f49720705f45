from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.jobs.services import running, sending, slices
from memoryhub.celery import app


@pytest.fixture
def enqueue(workspace, monkeypatch):
    def with_handler(handler):
        monkeypatch.setitem(running._handlers, "test", handler)
        return jobs.enqueue("test", workspace_id=workspace.id)

    return with_handler


def run(job, times=1):
    for _ in range(times):
        jobs.run(job.id)
    job.refresh_from_db()
    return job


def test_a_job_delivered_twice_runs_once(enqueue):
    calls = []
    job = run(enqueue(lambda job: calls.append(job.id) or {"count": 1}), times=2)

    assert (job.status, job.result, calls) == ("done", {"count": 1}, [job.id])


def test_a_job_that_always_fails_stops_and_logs_no_content(enqueue, api, caplog):
    content = "ada lives in Oslo"

    def fail(job):
        raise ValueError(content)

    job = run(enqueue(fail))
    assert job.status == "queued"
    assert job.resend_at > timezone.now()

    assert (run(job, times=9).status, job.attempts) == ("failed", running.MAX_ATTEMPTS)
    assert "ValueError" in job.error
    assert content not in job.error + caplog.text
    assert api.post(f"/jobs/{job.id}/retry").json()["status"] == "queued"


def test_a_job_that_keeps_killing_its_worker_is_given_up(enqueue):
    job = enqueue(lambda job: {})
    Job.objects.update(status="running", attempts=running.MAX_ATTEMPTS)

    assert run(job).status == "failed"


def test_the_sweep_sends_only_what_may_have_been_lost(enqueue, monkeypatch):
    sent = []
    monkeypatch.setattr(sending, "_send", lambda job, *place: sent.append(job.id) or True)
    lost, finished = enqueue(lambda job: {}), enqueue(lambda job: {})
    run(finished)

    assert jobs.sweep() == 0
    with time_machine.travel(timezone.now() + timedelta(minutes=3)):
        jobs.sweep()
        jobs.sweep()
    assert sent == [lost.id]


def test_waiting_ends_with_the_job_as_it_stands(enqueue, api):
    job = enqueue(lambda job: {})

    assert api.get(f"/jobs/{job.id}", wait=0.05).json()["status"] == "queued"
    assert api.get(f"/jobs/{job.id}", wait="nan").status_code == 400


def test_a_long_job_goes_on_in_slices_behind_live_work(enqueue, api, monkeypatch):
    monkeypatch.setattr(slices, "SLICE_SECONDS", -1)

    def count_to_nine(job):
        while job.done < 9:
            jobs.advance(job, job.done + 1, 9)
            if jobs.slice_is_over(job):
                return jobs.Next.SLICE
        return {"counted": job.done}

    job = enqueue(count_to_nine)
    monkeypatch.setattr(sending, "_send", lambda job, *place: sent.append(job.queue))
    sent = []
    jobs.deliver(str(job.id))

    assert sent == ["bulk"]
    assert api.get(f"/jobs/{job.id}").json()["progress"] == {"done": 1, "total": 9}
    assert (run(job).result, job.attempts) == ({"counted": 9}, 1)


def test_people_take_turns(db, django_capture_on_commit_callbacks):
    busy, quiet, ada = uuid4(), uuid4(), uuid4()
    with app.connection_for_write() as broker:
        channel = broker.default_channel
        channel.queue_purge("default"), channel.queue_purge("bulk")
        with django_capture_on_commit_callbacks(execute=True):
            flood = [jobs.enqueue("k", workspace_id=busy, subject_id=ada) for _ in range(6)]
            crowd = [jobs.enqueue("k", workspace_id=busy, subject_id=uuid4()) for _ in range(20)]
            other = jobs.enqueue("k", workspace_id=quiet, subject_id=uuid4())
            urgent = jobs.enqueue("k", workspace_id=busy, subject_id=ada, urgent=True)
        taken = [it.payload[0][0] for it in iter(lambda: channel.basic_get("default"), None)]

        assert channel.queue_purge("bulk") == 2
    in_turn = [str(job.id) for job in (urgent, flood[0], crowd[0], other, flood[1], crowd[-1])]
    assert [it for it in taken if it in in_turn] == in_turn


def test_a_job_that_the_broker_has_lost_is_sent_again_soon(enqueue):
    with app.connection_for_write() as broker:
        broker.default_channel.queue_purge("default")
        enqueue(lambda job: {})  # never sent, since the test's transaction does not commit
        with time_machine.travel(timezone.now() + timedelta(seconds=10)):
            assert jobs.sweep() == 1
        with time_machine.travel(timezone.now() + timedelta(seconds=30)):
            assert jobs.sweep() == 0
        assert broker.default_channel.queue_purge("default") == 1
