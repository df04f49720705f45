"""A large erasure is out of reach at once, and a job deletes it."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from apps.jobs.models import Job
from apps.knowledge import services as knowledge
from apps.privacy import binning, tasks
from apps.workspaces import access
from apps.workspaces.models import Agent, Subject
from tests.privacy.planting import as_if_parsed, plant
from tests.privacy.test_forget_people import rows_by_store
from tests.support.scan import tables_holding


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(binning, "LARGE", 0)
    monkeypatch.setattr(binning, "BATCH", 2)


def test_a_user_is_out_of_reach_before_the_job_has_run(api, system, agent, run_jobs, monkeypatch):
    for user, marker in ("ada", "Zanzibar"), ("bob", "Timbuktu"):
        plant(system, access.identify(system, agent, user), marker)
    before = rows_by_store(agent.subjects.get(external_id="ada").id)
    receipt = api.post("/agents/helper/forget", user="ada", background=True).json()

    assert "Zanzibar" not in api.post("/agents/helper/context", user="ada", query="Zanzibar").text
    assert len(api.get("/agents/helper/users").json()["results"]) == 1
    assert api.post("/agents/helper/notes", user="ada", text="Is new here").status_code == 201
    with monkeypatch.context() as patch:
        patch.setattr(binning, "LARGE", 1000)
        small = api.post("/agents/helper/forget", user="bob").json()
    assert receipt["erased"] == {**before, "files": 1}
    assert (small["erased"].keys(), small["job"]) == (receipt["erased"].keys(), None)
    assert tables_holding("Zanzibar")
    run_jobs()

    job = api.get(f"/jobs/{receipt['job']}").json()
    assert job["status"] == "done"
    assert job["progress"]["done"] == job["progress"]["total"] > 10
    assert not tables_holding("Zanzibar")
    assert tables_holding("Is new here")
    assert list(Agent.objects.all()) == [agent]


def test_an_agents_rows_go_even_if_their_job_is_lost(api, system, ada, run_jobs):
    plant(system, ada, "Zanzibar")
    receipt = api.delete("/agents/helper", background=True).json()

    assert receipt["erased"]["messages"] == 4
    assert api.post("/agents", slug="helper", name="Again").status_code == 201
    Job.objects.all().delete()
    tasks.end_holds()
    run_jobs()
    assert not tables_holding("Zanzibar")
    assert not Subject.objects.exists()


def test_an_agents_knowledge_is_left_to_the_job(
    api, system, agent, run_jobs, django_capture_on_commit_callbacks
):
    for number in range(3):
        file = ContentFile(f"Zanzibar, part {number}".encode(), name=f"{number}.txt")
        as_if_parsed(document := knowledge.add_document(system, agent, file=file))
    receipt = api.delete("/agents/helper", background=True).json()

    erased = receipt["erased"]
    assert [erased[it] for it in ("documents", "passages", "files", "index_entries")] == [3] * 4
    assert api.post("/agents", slug="helper", name="Again").status_code == 201
    assert not api.get("/agents/helper/documents").json()["results"]
    assert api.get(f"/agents/helper/documents/{document.id}").status_code == 404
    assert tables_holding("Zanzibar")
    with django_capture_on_commit_callbacks(execute=True):
        run_jobs()

    assert api.get(f"/jobs/{receipt['job']}").json()["progress"] == {"done": 6, "total": 6}
    assert not tables_holding("Zanzibar")
    assert not default_storage.exists(document.file.name)
    assert Agent.objects.count() == 1
