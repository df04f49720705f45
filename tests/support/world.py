"""A workspace with something in every store, and a marker in each that tells whose it is."""

from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import override_settings

from apps.audit.models import Entry
from apps.conversations.services import add_messages
from apps.dashboard.services.links import create_link
from apps.integrations.models import PublicAccess
from apps.integrations.widget.contacts import add_visitors_words
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge import services as knowledge
from apps.learning.services import replace_catalog, request_curation
from apps.memories import services as memories
from apps.privacy import services as privacy
from apps.schemas.services import save_schema
from apps.teams import services as teams
from apps.workspaces import access, services
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Login
from tests.privacy import planting
from tests.support import changes
from tests.support.notes import merge

PASSWORD = "correct horse battery"
SUBSCRIBER_ID = "zqaccount"
FIELDS = [field | {"visibility": "public"} for field in planting.SCHEMA["fields"]]

# How each person is named. Their marker is "zq" and their name here.
PEOPLE = {
    "direct": {"user": "user-zqdirect"},
    "neighbour": {"user": "user-zqneighbour"},
    "subscriber": {"user": SUBSCRIBER_ID, "channel": "web"},
    "nested": {"user": "user-zqnested", "channel": "widget", "subscriber": SUBSCRIBER_ID},
}


@dataclass
class Person:
    name: str
    named: dict  # the identity fields of a request
    who: Identity
    ids: dict  # of their things, under the names that routes give them
    row_ids: list  # of their subject, notes and threads, as text


class World:
    def __init__(self):
        self.workspace, self.key = services.create_workspace(
            name="Acme", email="admin@example.com", password=PASSWORD
        )
        self.system = Caller.system(self.workspace)
        self.agent = services.create_agent(
            self.system, slug="helper", name="Helper", focus_instructions="Mind zqsettings"
        )
        self.other_agent = services.create_agent(self.system, slug="other", name="Other")
        save_schema(self.system, self.agent, planting.SCHEMA | {"fields": FIELDS})
        self.subscriber = services.create_subscriber(
            self.system,
            self.agent,
            external_id=SUBSCRIBER_ID,
            email="subscriber@example.com",
            password=PASSWORD,
        )
        self.ids = self._add_members() | self._plant_shared()
        self.people = {name: self._plant(name, named) for name, named in PEOPLE.items()}
        curation = request_curation(self.system, self.agent, dry_run=True)
        jobs.run(curation.id)
        self.ids["curation_job_id"] = curation.id

    def add_foreign_workspace(self):
        """It has an agent of the same slug. ``rows`` then holds what is not its own."""
        self.rows = changes.rows(connection.introspection.table_names())
        foreign, key = services.create_workspace(
            name="Other", email="foreign@example.com", password=PASSWORD
        )
        services.create_agent(Caller.system(foreign), slug="helper")
        return key

    def new_key(self, **options):
        return services.create_key(self.system, name="test", **options)

    def _add_members(self):
        for role in ("owner", "viewer"):
            login = Login.objects.create_user(f"{role}@example.com", PASSWORD)
            member = self.workspace.members.create(login=login, role=role)
        invitation, _ = services.invite(self.system, email="invited@example.com", role="viewer")
        return {"member_id": member.id, "invitation_id": invitation.id}

    def _plant_shared(self):
        system, agent = self.system, self.agent
        members = [{"agent": "helper", "can_write": True}]
        team = teams.create_team(system, slug="crew", members=members)
        fleet = teams.create_team(system, slug="runs", kind="fleet", members=members)
        entry = teams.write_entries(system, team, [teams.Draft("plan", "Use zqteam")]).entries[0]
        teams.write_entries(system, fleet, [teams.Draft("plan", "Use zqfleet")])
        replace_catalog(system, agent, ["zqknowledge"])
        file = ContentFile(b"The deeds of zqknowledge", name="zqknowledge.txt")
        document = knowledge.add_document(system, agent, file=file)
        planting.as_if_parsed(document)
        PublicAccess.objects.create(agent=agent, **dict.fromkeys(PublicAccess.SWITCHES, True))
        contact = add_visitors_words(system, agent, "a browser", "My name is Zqcontact.")
        receipt = privacy.forget_subject(system, access.identify(system, agent, "gone"))
        webhook = self.workspace.webhooks.create(url="http://127.0.0.1/", events=["job.failed"])
        delivery = webhook.deliveries.create(event="job.failed", data={}, status="failed")
        return {
            "slug": "helper",
            "workspace_id": self.workspace.id,
            "agent_id": agent.id,
            "schema_id": agent.schemas.get().id,
            "audit_id": Entry.objects.filter(workspace_id=self.workspace.id).first().id,
            "subscriber_id": self.subscriber.id,
            "key_id": services.create_key(system, name="zqkeyname", agent=agent)[0].id,
            "team_slug": "crew",
            "fleet_id": fleet.id,
            "key": "plan",
            "entry_id": entry.id,
            "statement_id": memories.add_statement(system, "We say zqproject").id,
            "knowledge_id": document.id,
            "knowledge_passage_id": document.passages.get().id,
            "knowledge_job_id": document.job_id,
            "contact_id": contact.id,
            "receipt_id": receipt.id,
            "webhook_id": webhook.id,
            "delivery_id": delivery.id,
            "number": 1,
            "name": "nickname",
        }

    def _plant(self, name, named):
        system, marker = self.system, f"zq{name}"
        who = access.identify(system, self.agent, **named)
        said = [{"role": "user", "content": f"Forget this chat, {marker}"}]
        turn = add_messages(system, who, thread="mistaken", messages=said)
        held = privacy.forget_thread(system, turn.thread, request=turn.messages[0].id)
        subject = planting.plant(system, who, marker)

        def write(text, about):
            return memories.write_note(system, who, text=text, metadata={"planted": about})[0]

        parts = [write(f"Keeps bees at {marker}", "bees"), write(f"Keeps hens at {marker}", "hens")]
        merged = merge(system, parts, f"Keeps bees and hens at {marker}")
        for text in (f"Plays chess in {marker}", f"Plays the chess in {marker}."):  # for curation
            write(text, "chess")
        failed = jobs.enqueue(
            "learning.review",
            workspace_id=self.workspace.id,
            agent_id=self.agent.id,
            subject_id=subject.id,
        )
        Job.objects.filter(id=failed.id).update(status=Job.Status.FAILED)
        attachment = subject.attachments.get()
        ids = {
            "subject_id": subject.id,
            "note_id": subject.notes.get(key=marker).id,
            "retired_id": subject.notes.get(status="retired").id,
            "merged_id": merged.id,
            "thread": f"thread {marker}",
            "thread_id": subject.threads.get().id,
            "message_id": subject.messages.get(role="user").id,
            "value_id": subject.values.get(name="nickname").id,
            "summary_id": subject.summaries.get().id,
            "document_id": attachment.id,
            "passage_id": attachment.passages.get().id,
            "contradiction_id": subject.contradictions.get().id,
            "curation_id": subject.curation_runs.first().id,
            "job_id": failed.id,
            "held_id": held.id,
            "request_id": subject.open_requests.get().id,
            "token": create_link(system, who)[1],
        }
        rows = [subject, *subject.notes.all(), *subject.threads.all()]
        return Person(name, named, who, ids, [str(row.id) for row in rows])


@contextmanager
def built(django_db_blocker):
    """For a module's fixture. The world lasts as long as the block, in one open transaction."""
    with (
        TemporaryDirectory() as files,
        override_settings(
            MEDIA_ROOT=files,
            EMBEDDING_MODEL="off",
            PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        ),
        django_db_blocker.unblock(),
        transaction.atomic(),
    ):
        yield World()
        transaction.set_rollback(True)
