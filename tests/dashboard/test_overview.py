import pytest
from django.core.files.base import ContentFile

from apps.index import embedding, upkeep
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge.models import Document
from apps.knowledge.services import add_document
from tests.support.notes import dispute


@pytest.fixture
def failed_job(agent):
    def fail():
        job = jobs.enqueue("learning.curate", workspace_id=agent.workspace_id, agent_id=agent.id)
        Job.objects.filter(id=job.id).update(status="failed", error="The model is down.")
        return job

    return fail


def test_a_new_workspace_is_led_to_its_first_memory(owner, workspace, request):
    assert "Your first memory" in owner.get("/").text
    assert owner.post("/new-agent", {"name": "Front Desk"})["Location"].endswith("desk/memory")
    assert "is taken" in owner.post("/new-agent", {"name": "Front desk"}).text
    assert "Give a slug" in owner.post("/new-agent", {"name": "客服"}).text
    assert owner.get("/agents/front-desk")["Location"] == "/agents/front-desk/memory"
    request.getfixturevalue("ada_note")
    assert owner.get("/").context["steps"].done["remembered"]
    assert owner.get("/first-steps", {"seen": "10110"}).status_code == 204
    request.getfixturevalue("api").post("/agents/helper/context", user="ada", query="Pixel")
    assert "Your first memory" not in owner.get("/").text


def test_the_page_and_the_api_agree_on_what_needs_attention(
    owner, api, outsider, system, agent, write, failed_job
):
    dispute(system, write("Lives in Oslo"), write("Lives in Lisbon"))
    add_document(system, agent, file=ContentFile(b"x", "a.txt"))
    Document.objects.update(status="failed")
    failed_job()

    page = owner.get("/").text
    for words in ("The model is down.", "1 document could not be read", "1 open contradiction"):
        assert words in page
    figures = api.get("/overview").json()
    expected = {"users": 1, "notes": 2, "documents": 1, "failed_documents": 1}
    expected |= {"open_requests": 0, "undoable_erasures": 0}
    assert figures["agents"] == [{"slug": "helper", "open_contradictions": 1, **expected}]
    assert (figures["failed_jobs"], figures["learned"][-1]) == (1, 2)
    foreign = outsider.get("/overview").json()
    assert not any([*foreign["totals"].values(), foreign["failed_jobs"]])


def test_owners_retry_one_job_or_all(owner, failed_job):
    first, *_ = failed_job(), failed_job(), failed_job()
    owner.post(f"/jobs/{first.id}/retry")
    assert Job.objects.get(status="queued") == first
    owner.post("/jobs/retry")
    assert Job.objects.filter(status="queued").count() == 3


def test_it_tells_of_a_missing_model_and_of_embedding_under_way(owner, agent, monkeypatch):
    monkeypatch.setattr(embedding, "state", lambda: "failed")
    assert "No embedding model" in owner.get("/").text
    monkeypatch.setattr(embedding, "state", lambda: "ready")
    monkeypatch.setattr(upkeep, "progress", lambda: upkeep.Progress(embedded=3, waiting=1))
    assert "75% done" in owner.get("/").text
