"""The checks that hold for every user of an agent."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from apps import llm
from apps.dashboard.selectors.diagnosis.checks import Check, Verdict, counted, passed
from apps.dashboard.selectors.jobs import failed_jobs
from apps.index import embedding
from apps.jobs.models import Job
from apps.knowledge import selectors as knowledge
from apps.knowledge.models import Document
from apps.learning.services import usage
from apps.privacy import selectors as privacy
from apps.teams import selectors as teams
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject

LONGEST_USUAL_WAIT = timedelta(minutes=2)

# Each switch, with its name and what it costs to have it off.
_SWITCHES = [
    ("memory_enabled", Verdict.PROBLEM, "Memory", "Nothing per user is learned or served."),
    (
        "auto_extract",
        Verdict.PROBLEM,
        "Auto-extract",
        "Facts are not picked up after a turn. Only reviews and direct writes add notes.",
    ),
    (
        "search_past_threads",
        Verdict.NOTICE,
        "Search of past conversations",
        "What never became a note cannot be recalled from another thread.",
    ),
    (
        "semantic_search",
        Verdict.NOTICE,
        "Semantic search",
        "A query finds only what shares its words.",
    ),
]


def check_agent(caller: Caller, agent: Agent, subject: Subject | None) -> Iterator[Check]:
    yield from _switches(agent)
    yield from _models(agent)
    yield from _jobs(caller, agent, subject)
    yield from _forgetting(caller, agent, subject)
    yield _documents(caller, agent)
    yield from _teams(caller, agent)


def _switches(agent: Agent) -> Iterator[Check]:
    if agent.workspace.memory_enabled:
        yield passed("master_switch", "The workspace’s master switch is on")
    else:
        yield Check(
            "master_switch",
            Verdict.PROBLEM,
            "Memory is off for the whole workspace",
            "No agent learns or serves per-user memory until an admin turns it on.",
            "Open the admin",
            reverse("admin:workspaces_workspace_changelist"),
        )
    settings_page = reverse("agent-memory", args=[agent.slug])
    for name, verdict, label, cost in _SWITCHES:
        if getattr(agent, name):
            yield passed(name, f"{label} is on")
        else:
            yield Check(name, verdict, f"{label} is off", cost, "Turn it on", settings_page)


def _models(agent: Agent) -> Iterator[Check]:
    if agent.semantic_search and embedding.state() in ("failed", "off"):
        yield Check(
            "embedding_model",
            Verdict.NOTICE,
            "No embedding model is loaded",
            "Search goes by keywords alone. Run “memoryhub doctor” on the server to see why.",
        )
    if llm.is_configured() and usage.tokens_left(agent.workspace) == 0:
        yield Check(
            "token_cap",
            Verdict.NOTICE,
            "Today’s tokens are used up",
            "The built-in model stands in for the language model until midnight UTC.",
            "Raise the cap",
            reverse("admin:workspaces_workspace_changelist"),
        )


def _jobs(caller: Caller, agent: Agent, subject: Subject | None) -> Iterator[Check]:
    if failed := failed_jobs(caller, agent, subject).count():
        query = f"?subject={subject.id}" if subject else ""
        yield Check(
            "jobs_failed",
            Verdict.PROBLEM,
            f"{counted(failed, 'job')} failed",
            "What a failed job was given is kept, and is learned once it runs again.",
            "See why, and retry",
            f"{reverse('agent-diagnosis', args=[agent.slug])}{query}#failed-jobs",
        )
    else:
        yield passed("jobs_failed", "No job has failed")
    queued = access.jobs(caller).filter(agent_id=agent.id, status=Job.Status.QUEUED)
    if late := queued.filter(created_at__lt=timezone.now() - LONGEST_USUAL_WAIT).count():
        yield Check(
            "jobs_waiting",
            Verdict.PROBLEM,
            f"{counted(late, 'job')} waiting for over two minutes",
            "The worker is stopped or far behind. Run “memoryhub doctor” on the server.",
        )
    else:
        yield passed("jobs_waiting", "No work is held up")


def _forgetting(caller: Caller, agent: Agent, subject: Subject | None) -> Iterator[Check]:
    page, theirs = reverse("agent-erasures", args=[agent.slug]), Q()
    if subject:
        page, theirs = (
            reverse("user:glance", args=[agent.slug, subject.id]),
            Q(subject_id=subject.id),
        )
    if asked := privacy.open_requests(caller, agent).filter(theirs).count():
        yield Check(
            "open_requests",
            Verdict.PROBLEM,
            f"{counted(asked, 'request')} to forget erased nothing",
            "Nothing matched, or it was not clear what was meant. The agent is told to ask.",
            "Settle",
            page,
        )
    else:
        yield passed("open_requests", "No request to forget is open")
    if held := privacy.undoable(caller).filter(theirs, agent_id=agent.id).count():
        yield Check(
            "undoable",
            Verdict.NOTICE,
            f"{counted(held, 'erasure')} that can still be undone",
            "A message was read as a request to forget. If it was misread, undo the erasure.",
            "Review",
            page,
        )


def _documents(caller: Caller, agent: Agent) -> Check:
    unread = knowledge.knowledge(caller, agent).exclude(status=Document.Status.READY)
    if not (count := unread.count()):
        return passed("documents", "No document is left unparsed")
    failed = unread.filter(status=Document.Status.FAILED).count()
    return Check(
        "documents",
        Verdict.PROBLEM if failed else Verdict.NOTICE,
        f"{counted(count, 'document')} not parsed",
        f"{failed:,} failed and {count - failed:,} under way. Only parsed text can be recalled.",
        "Open Knowledge",
        reverse("agent-knowledge", args=[agent.slug]),
    )


def _teams(caller: Caller, agent: Agent) -> Iterator[Check]:
    joined = teams.teams(caller, agent)
    silent = list(joined.exclude(members__can_write=True).order_by("slug"))
    for team in silent:
        yield Check(
            "team_writer",
            Verdict.PROBLEM,
            f"The {team.kind} “{team.name}” has no writer",
            "None of its agents may write, so none can add to what it shares.",
            "Grant write access",
            reverse("team", args=[team.slug]),
        )
    if not silent and joined.exists():
        yield passed("team_writer", "Each of its teams has a writer")
