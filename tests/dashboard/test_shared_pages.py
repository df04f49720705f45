"""Knowledge, teams and fleets, and what holds for every page that sets something up."""

from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.audit.models import Entry as AuditEntry
from apps.knowledge.models import Document
from apps.knowledge.services import add_document
from apps.learning.services import replace_catalog
from apps.schemas.services import save_schema
from apps.teams.models import Entry, Team
from apps.teams.services import Draft, create_team, write_entries
from apps.workspaces import services

KNOWLEDGE, MEMORY = "/agents/helper/knowledge", "/agents/helper/memory"
MARKUP = "<img src=x onerror=alert(1)>"
FOR_VIEWERS = [KNOWLEDGE, "/", "/teams", "/teams/crew", f"{MEMORY}/schema", f"{MEMORY}/catalog"]
LISTS = [*FOR_VIEWERS, f"{MEMORY}/keys", f"{MEMORY}/subscribers"]


@pytest.fixture(autouse=True)
def _own_uploads(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


@pytest.fixture
def fleet(system, agent):
    return create_team(system, slug="crew", kind="fleet", members=[{"agent": "helper"}])


@pytest.fixture
def fill(system, agent, fleet):
    """Adds one of everything, with markup wherever text is taken."""

    def add(number):
        text, slug = f"{MARKUP}{number}", f"s{number}"
        services.create_agent(system, slug=slug, name=text)
        services.create_key(system, name=text, agent=agent)
        services.create_subscriber(system, agent, external_id=text, name=text)
        create_team(system, slug=slug, name=text, members=[{"agent": slug}])
        write_entries(system, fleet, [Draft(text, text, text)], agent=agent)
        add_document(system, agent, file=ContentFile(text.encode(), f"{text}.txt"))
        replace_catalog(system, agent, [text])
        fields = [{"name": slug, "type": "choice", "description": text, "choices": [text]}]
        save_schema(system, agent, {"fields": fields, "stages": [text], "goals": [text]})

    return add


def test_lists_run_a_fixed_number_of_queries(owner, fill):
    def count(path):
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(path).status_code == 200
        return len(queries)

    fill(0)
    few = {path: count(path) for path in LISTS}
    for number in range(1, 4):
        fill(number)
    assert {path: count(path) for path in LISTS} == few


def test_markup_shows_as_text(owner, agent, fill):
    fill(0)
    document, entry = f"{KNOWLEDGE}/{Document.objects.get().id}", Entry.objects.get().id
    dialogs = [
        *(document + ending for ending in ("", "/replace", "/delete")),
        *(f"/teams/crew/entries/{entry}{ending}" for ending in ("", "/forget")),
        *("/new-team", "/teams/s0/edit", "/teams/s0/delete", "/agents/s0/memory/delete"),
        f"{MEMORY}/keys/{agent.keys.get().id}/revoke",
        f"{MEMORY}/subscribers/{agent.subscribers.get().id}/delete",
        f"{MEMORY}/schema/fields?name=s0",
        f"{MEMORY}/schema/goals/remove?name={MARKUP}0",
    ]
    for path in LISTS + dialogs:
        page = owner.get(path).text
        assert "&lt;img src=x" in page, path
        assert MARKUP not in page, path


def test_viewers_read_and_change_nothing(browse, fill):
    fill(0)
    viewer, some = browse("viewer"), uuid4()
    for path in [*FOR_VIEWERS, MEMORY, f"{KNOWLEDGE}/{Document.objects.get().id}"]:
        page = viewer.get(path)
        assert page.status_code == 200
        assert "<button class" not in page.text.partition("<main")[2], path
    for path in f"{MEMORY}/keys", f"{MEMORY}/subscribers":
        assert viewer.get(path).status_code == 403
    in_memory = "delete schema/fields schema/draft schema/confirm keys/new catalog/edit"
    for path in [
        *(MEMORY, "/new-agent", "/new-team", "/jobs/retry", f"{KNOWLEDGE}/upload"),
        *(f"{MEMORY}/{ending}" for ending in [*in_memory.split(), "subscribers/new"]),
        *(f"{KNOWLEDGE}/{some}/{ending}" for ending in ("replace", "retry", "delete")),
        *(
            f"/teams/crew/{end}"
            for end in ("edit", "delete", "entries/new", f"entries/{some}/forget")
        ),
    ]:
        assert viewer.post(path).status_code == 403, path


def test_another_workspace_sees_none_of_it(client, outsider, agent, fill):
    fill(0)
    client.login(username="outsider@example.com", password="correct horse battery")
    for path in (
        "/teams/crew",
        "/agents/s0/memory",
        f"{KNOWLEDGE}/{Document.objects.get().id}/file",
        f"{MEMORY}/keys/{agent.keys.get().id}/revoke",
        f"{MEMORY}/subscribers/{agent.subscribers.get().id}/delete",
    ):
        assert client.get(path).status_code == 404, path


def test_a_documents_life(owner, agent, run_jobs):
    owner.post(f"{KNOWLEDGE}/upload", {"file": ContentFile(b"%PDF-1.7 cut", "terms.pdf")})
    assert "every 2s" in owner.get(KNOWLEDGE).text
    run_jobs()
    document = Document.objects.get()
    address, page = f"{KNOWLEDGE}/{document.id}", owner.get(KNOWLEDGE, {"status": "failed"}).text
    assert "damaged" in page
    assert "every 2s" not in page
    owner.post(f"{address}/retry")
    assert Document.objects.get().status == "queued"

    owner.post(f"{address}/replace", {"file": ContentFile(b"Refunds take five days.", "terms.txt")})
    run_jobs()
    assert "Refunds take five days." in owner.get(address).text
    assert "<mark>Refunds</mark> take five days." in owner.get(KNOWLEDGE, {"ask": "refund"}).text
    assert b"".join(owner.get(f"{address}/file")) == b"Refunds take five days."
    reads = AuditEntry.objects.filter(actor_kind="member", object_ids=[document.id])
    assert {"document.read_passages", "document.download"} <= {read.event for read in reads}
    owner.post(f"{address}/delete")
    assert not Document.objects.exists()


def test_a_file_over_the_limit_is_refused_with_the_reason(owner, agent, settings):
    settings.UPLOAD_MB = 1
    file = ContentFile(b"x" * (2**20 + 1), "big.txt")
    refusal = owner.post(f"{KNOWLEDGE}/upload", {"file": file}, headers={"hx-request": "true"})
    assert (refusal.status_code, "upload limit" in refusal.text) == (413, True)


def test_a_blueprint_grants_its_lead_and_members_can_be_changed(owner, system, agent):
    services.create_agent(system, slug="boss")
    chosen = {"name": "Desk", "shape": "lead-workers", "agents": ["helper"], "lead": "boss"}
    assert "objective" in owner.post("/new-team", chosen, follow=True).text
    members = Team.objects.get().members.values_list("agent__slug", "can_write")
    assert dict(members.all()) == {"helper": False, "boss": True}
    owner.post("/teams/desk/edit", {"name": "Desk", "agent_helper": "write", "agent_boss": ""})
    assert dict(members.all()) == {"helper": True}
    owner.post("/teams/desk/delete")
    assert not Team.objects.exists()


def test_entries_are_written_without_overwriting_unseen_work(owner, system):
    create_team(system, slug="desk")
    for key in "plan", "plan-v2", "plan-final":
        owner.post("/teams/desk/entries/new", {"key": key, "content": "Ship", "version": 0})
    again = {"key": "plan", "content": "Wait", "version": 0}
    assert "in use" in owner.post("/teams/desk/entries/new", again).text
    assert "look like versions of one" in owner.get("/teams/desk").text
    address = f"/teams/desk/entries/{Entry.objects.get(key='plan').id}"
    owner.post(address, {"content": "Test\r\nShip", "version": 1})
    assert "Read it again" in owner.post(address, {"content": "Late", "version": 1}).text
    assert Entry.objects.get(key="plan").content == "Test\nShip"
    owner.post(f"{address}/forget")
    assert Entry.objects.count() == 2
