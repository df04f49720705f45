"""The checks of one person's memory."""

from collections import Counter
from collections.abc import Callable, Iterator
from urllib.parse import urlencode

from django.urls import reverse

from apps.dashboard.selectors.diagnosis.checks import Check, Verdict, counted, passed
from apps.knowledge.models import Document
from apps.learning import reasons
from apps.learning.passes import turn_jobs
from apps.memories.models import Note
from apps.workspaces import access, selectors
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject

TURNS_READ = 50
# These are no rule at work, or have a check of their own.
_UNREMARKABLE = {"nothing_durable", "not_the_user", "nothing_new", "already_known", "question"}
_UNREMARKABLE |= {"paused", "memory_off", "auto_extract_off", "confined", "throwaway", "erased"}

Pages = Callable[[str], str]


def check_user(caller: Caller, who: Identity, subject: Subject | None) -> Iterator[Check]:
    yield _known(caller, who, subject)
    if subject is None:
        if selectors.is_paused(who):
            detail = "A pause outlives an erasure. They can resume on their own page."
            yield Check("paused", Verdict.PROBLEM, "They have paused memory", detail)
        return

    def pages(name: str) -> str:
        return reverse(f"user:{name}", args=[who.agent.slug, subject.id])

    yield _pause(subject, pages)
    yield _expiry(subject)
    yield from _kept_apart(subject, pages)
    yield from _rules(caller, subject, pages)


def _known(caller: Caller, who: Identity, subject: Subject | None) -> Check:
    namesakes = selectors.subjects(caller, who.agent).filter(external_id__iexact=who.user)
    others = namesakes.exclude(digest=who.digest).count()
    if subject and not others:
        return passed("known", "The agent knows this user")
    apart = (
        f"The same id, in another channel or letter case, names {counted(others, 'other user')}. "
        "Each has a memory of their own."
    )
    return Check(
        "known",
        Verdict.NOTICE if subject else Verdict.PROBLEM,
        "This id is in use more than once" if subject else "The agent does not know this user",
        apart if others else "No message has come in under this id and channel, or it was erased.",
        "Search the users",
        f"{reverse('agent-users', args=[who.agent.slug])}?{urlencode({'q': who.user})}",
    )


def _pause(subject: Subject, pages: Pages) -> Check:
    if not selectors.is_paused(subject):
        return passed("paused", "They have not paused memory")
    detail = "What is known is still served, but nothing new is learned."
    return Check(
        "paused", Verdict.PROBLEM, "They have paused memory", detail, "Resume", pages("notes")
    )


def _expiry(subject: Subject) -> Check:
    agent = subject.agent
    active = subject.notes.filter(status=Note.Status.ACTIVE)
    if not (expired := active.filter(Note.RULE.expired(agent)).count()):
        return passed("expired", "None of their notes is past retention")
    return Check(
        "expired",
        Verdict.PROBLEM,
        f"{counted(expired, 'note')} expired",
        f"A note is served for {agent.retention_days} days after it was last said or used.",
        "Change the retention",
        reverse("agent-memory", args=[agent.slug]),
    )


def _kept_apart(subject: Subject, pages: Pages) -> Iterator[Check]:
    if retired := subject.notes.filter(status=Note.Status.RETIRED).count():
        yield Check(
            "retired",
            Verdict.NOTICE,
            f"{counted(retired, 'note')} retired",
            "A retired note is not served, and saying it again does not bring it back.",
            "Reactivate",
            f"{pages('notes')}?status=retired",
        )
    if confined := subject.messages.filter(confined=True).count():
        yield Check(
            "confined",
            Verdict.NOTICE,
            f"{counted(confined, 'message')} kept to one thread",
            "What is said while memory is paused or off, or in a throwaway thread, is not learned.",
            "See their threads",
            pages("threads"),
        )
    if unread := subject.attachments.exclude(status=Document.Status.READY).count():
        yield Check(
            "attachments",
            Verdict.PROBLEM,
            f"{counted(unread, 'attachment')} not parsed",
            "Only parsed text can be recalled.",
            "See their attachments",
            pages("attachments"),
        )


def _rules(caller: Caller, subject: Subject, pages: Pages) -> Iterator[Check]:
    turns = access.jobs(caller).filter(subject_id=subject.id, kind=turn_jobs.KIND).order_by("-id")
    results = turns.values_list("result", flat=True)[:TURNS_READ]
    rejected = [entry for result in results for entry in result.get("rejected", ())]
    counts = Counter(each["reason"] for each in rejected if each["reason"] not in _UNREMARKABLE)
    if not counts:
        yield passed("rejected", "No rule turned down what they said lately")
    for reason, count in counts.most_common():
        latest = next(each.get("message") for each in rejected if each["reason"] == reason)
        fix = "Read the latest", pages("threads")
        if reason == "sensitive":
            fix = "Allow sensitive topics", reverse("agent-memory", args=[subject.agent.slug])
        elif latest and subject.messages.filter(id=latest).exists():
            fix = fix[0], reverse("cited-message", args=[latest])
        title = f"{counted(count, 'statement')} turned down by a rule"
        yield Check(f"rejected.{reason}", Verdict.NOTICE, title, reasons.explain(reason), *fix)
