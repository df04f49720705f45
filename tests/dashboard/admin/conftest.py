import pytest
from django.core.files.base import ContentFile
from django.test import Client

from apps.knowledge.services import add_document
from apps.memories import services as memories
from apps.privacy.services import forget_subject
from apps.schemas.services import save_schema
from apps.teams.services import Draft, create_team, write_entries
from apps.workspaces import access, services
from apps.workspaces.callers import Caller
from tests.privacy import planting


@pytest.fixture(autouse=True)
def _own_files_and_no_model(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.EMBEDDING_MODEL = "off"


@pytest.fixture
def browse_as(member):
    def log_in(who):
        client = Client()
        client.force_login(member(who).login if isinstance(who, str) else who)
        return client

    return log_in


@pytest.fixture
def admin(browse_as):
    return browse_as("admin")


@pytest.fixture
def fill():
    """Gives a workspace a row in every store that the admin shows, with the marker in its text."""

    def plant(workspace, marker, slug="helper"):
        system = Caller.system(workspace)
        agent = workspace.agents.filter(slug=slug).first() or services.create_agent(
            system, slug=slug
        )
        services.update_agent(system, agent, name=marker, focus_instructions=marker)
        fields = [{**field, "description": marker} for field in planting.SCHEMA["fields"]]
        save_schema(system, agent, {**planting.SCHEMA, "fields": fields})
        subject = planting.plant(system, access.identify(system, agent, marker), marker)
        add_document(
            system, agent, file=ContentFile(b"Refunds take ten days.", name=f"{marker}.txt")
        )
        team = create_team(
            system, slug=slug, name=marker, members=[{"agent": slug, "can_write": True}]
        )
        leaver = access.identify(system, agent, "leaver")
        idea, _ = memories.write_note(system, leaver, text=f"The year starts with {marker}")
        memories.promote_note(system, idea)
        write_entries(system, team, [Draft(marker, marker)], agent=agent, subject=idea.subject)
        forget_subject(system, leaver)
        memories.edit_note(system, subject.notes.filter(status="active").first(), scope="project")
        login = {"email": f"{agent.id}@example.com", "password": "a subscriber's password"}
        services.create_subscriber(system, agent, external_id=f"sub {marker}", name=marker, **login)
        services.create_key(system, name=marker, agent=agent)
        services.invite(system, email=f"{slug}@example.com", role="viewer")
        contact = agent.contacts.create(token_digest=slug, name=marker)
        contact.messages.create(role="user", content=marker)
        webhook = workspace.webhooks.create(url=f"http://127.0.0.1/{marker}", events=["job.failed"])
        webhook.deliveries.create(event="job.failed", data={}, status="failed")
        return subject

    return plant
