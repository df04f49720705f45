from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.jobs.services import running, sending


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
    monkeypatch.setattr(sending, "_send", lambda job_id, queue: sent.append(job_id) or True)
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
