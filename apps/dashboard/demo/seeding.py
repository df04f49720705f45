"""Plays the demo through the services and jobs that real traffic goes through."""

from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from apps.conversations.selectors import threads_of
from apps.conversations.services import add_feedback, add_messages
from apps.dashboard.demo import company, people
from apps.dashboard.demo.past import Past
from apps.dashboard.models import DemoWorkspace
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge.services import add_attachment, add_document
from apps.learning import services as learning
from apps.memories import services as memories
from apps.memories.selectors import notes_of
from apps.privacy.services import forget_note, link
from apps.recall import services as recall
from apps.recall.items import Kind
from apps.schemas import services as schemas
from apps.schemas.starters import TEMPLATES
from apps.teams import selectors as team_selectors
from apps.teams import services as teams
from apps.workspaces import access, services
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Login, Member, Role, Workspace

DAYS = 30


@transaction.atomic
def seed(admin: Login, *, opens_first: bool) -> None:
    workspace = Workspace.objects.create(name=company.WORKSPACE)
    DemoWorkspace.objects.create(workspace=workspace)
    # A login opens the workspace that it joined first.
    joined = admin.created_at if opens_first else timezone.now()
    Member.objects.create(workspace=workspace, login=admin, role=Role.ADMIN, created_at=joined)
    demo, past, now = Demo(workspace), Past(), timezone.now()
    with past.scene(now - timedelta(days=DAYS)):
        demo.set_up()
    for days_ago in reversed(range(DAYS)):
        moment = now - timedelta(days=days_ago, minutes=5 + 37 * (days_ago % 7))
        with past.scene(moment):
            demo.play_day(days_ago, moment)
    demo.finish()
    past.backdate(workspace)


class Demo:
    def __init__(self, workspace: Workspace) -> None:
        self.system = Caller.system(workspace)
        self.agents: dict[str, Caller] = {}  # each acts through a key, whose secret is dropped
        self.known: dict[people.Person, Identity] = {}
        self.chance = Random(0)

    def set_up(self) -> None:
        system = self.system
        for slug, name, template in company.AGENTS:
            agent = services.create_agent(system, slug=slug, name=name)
            key, _ = services.create_key(
                system, name="Demo traffic", agent=agent, reaches_subscribers=True
            )
            self.agents[slug] = Caller.for_key(key)
            if template:
                schemas.save_schema(system, agent, TEMPLATES[template].written)
        support = access.agent(system, "support")
        subscriber, name = company.SUBSCRIBER
        services.create_subscriber(system, support, external_id=subscriber, name=name)
        learning.replace_catalog(system, support, company.CATALOG)
        for statement in company.PROJECT_CONTEXT:
            memories.add_statement(system, statement)
        for team in company.TEAMS:
            teams.create_team(system, **team)
        for slug, name, content in company.DOCUMENTS:
            add_document(system, access.agent(system, slug), file=ContentFile(content, name))
        self._run_jobs()

    def play_day(self, days_ago: int, moment: datetime) -> None:
        for person in self.chance.sample(list(self.known), (len(self.known) + 3) // 4):
            self._recall(person, self.chance.choice(people.QUESTIONS))
        for turn in people.TURNS:
            if turn.days_ago == days_ago:
                self._talk(turn, moment)
        for day, person, text in people.NOTES:
            if day == days_ago:
                self._record(person, text)
        for day, agent, slug, draft in company.ENTRIES:
            if day == days_ago:
                caller = self.agents[agent]
                teams.write_entries(caller, team_selectors.team(caller, slug), [draft])

    def finish(self) -> None:
        for person, values in people.PROFILES.items():
            schemas.update_profile(self.agents[person.agent], self.known[person], values=values)
        mira = self.known[people.MIRA]
        support = self.agents[people.MIRA.agent]
        link(support, mira, access.identify(support, mira.agent, *people.MIRAS_PHONE[1:]))
        latest = threads_of(support, mira).latest("id")
        add_feedback(support, latest, rating="up")
        add_attachment(support, mira, thread=latest.name, file=ContentFile(*people.ATTACHMENT))
        mistake, _ = memories.write_note(support, mira, text=people.FORGOTTEN)
        forget_note(support, mistake)
        learning.request_review(self.system, mira)
        learning.request_curation(self.system, mira.agent, mira)
        self._run_jobs()
        services.set_paused(self.system, self.known[people.LENA], True)

    def _talk(self, turn: people.Turn, moment: datetime) -> None:
        person, caller = turn.person, self.agents[turn.person.agent]
        if person in self.known:
            self._recall(person, turn.said)
        else:
            self.known[person] = access.identify(
                caller, access.agent(caller, person.agent), *person[1:]
            )
        messages = [
            {"role": "user", "content": turn.said, "at": moment},
            {"role": "assistant", "content": turn.reply, "at": moment + timedelta(seconds=4)},
        ]
        add_messages(caller, self.known[person], thread=f"chat-{moment:%m-%d}", messages=messages)
        self._run_jobs()
        if turn.stage:
            goals = {turn.goal: "done"} if turn.goal else {}
            schemas.update_profile(caller, self.known[person], stage=turn.stage, goals=goals)

    def _recall(self, person: people.Person, question: str) -> None:
        caller, who = self.agents[person.agent], self.known[person]
        items = recall.context(caller, who.agent, who, question).items
        notes = [item for item in items if item.kind is Kind.NOTE]
        if notes and self.chance.random() < 0.4:
            recall.cite(caller, who.agent, who, f"{notes[-1].text} {notes[-1].cite}")

    def _record(self, person: people.Person, text: str) -> None:
        caller, who = self.agents[person.agent], self.known[person]
        said = memories.written(caller, text=text)
        if text == people.DISPUTED[1]:  # so that there is a contradiction to resolve
            rival = notes_of(caller, who).get(text=people.DISPUTED[0])
            said = replace(said, conflicts_with=(rival.id,))
        ((note, _),) = memories.write_notes(caller, who, [said])
        if text == people.RETIRED:
            memories.retire_note(caller, note)

    def _run_jobs(self) -> None:
        queued = Job.objects.filter(workspace_id=self.system.workspace_id, status=Job.Status.QUEUED)
        for job_id in queued.order_by("id").values_list("id", flat=True):
            jobs.run(job_id)
