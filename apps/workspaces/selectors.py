from dataclasses import replace
from uuid import UUID

from django.db.models import CharField, Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from apps.core import statements
from apps.jobs.models import Job
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import DIRECTION_MARKS, MESSENGERS, PHONE_NUMBER, Identity
from apps.workspaces.models import (
    Agent,
    ApiKey,
    Channel,
    FormerMember,
    Invitation,
    LinkedIdentity,
    Login,
    Member,
    Pause,
    Standing,
    Subject,
    Subscriber,
)

# For a statement that is given ``person_of``.
IS_PAUSED = """
    EXISTS (SELECT FROM workspaces_pause WHERE agent_id = %(agent)s AND digest = %(digest)s)
"""


def members(caller: Caller) -> QuerySet[Member]:
    caller.require(Ability.ADMINISTER)
    return caller.workspace.members.select_related("login")


def invitations(caller: Caller) -> QuerySet[Invitation]:
    caller.require(Ability.ADMINISTER)
    return caller.workspace.invitations.filter(expires_at__gt=timezone.now())


def unused_logins() -> QuerySet[Login]:
    return Login.objects.filter(memberships=None, subscriptions=None, is_superuser=False)


def keys(caller: Caller) -> QuerySet[ApiKey]:
    caller.require(Ability.MANAGE)
    found = caller.workspace.keys.select_related("agent", "pinned_subscriber", "granted_by__login")
    if caller.can(Ability.ADMINISTER):
        return found
    return found.filter(agent__isnull=False, pinned_subscriber=None)


def with_pinned_name(keys: QuerySet[ApiKey]) -> QuerySet[ApiKey]:
    """Adds ``pinned_name``: the external id of the pinned user, while they are known."""
    same = {"agent": OuterRef("agent"), "digest": OuterRef("pinned_digest")}
    names = (it.objects.filter(**same).values("external_id") for it in (Subject, LinkedIdentity))
    return keys.annotate(pinned_name=Coalesce(*(Subquery(it) for it in names)))


def all_subscribers(caller: Caller) -> QuerySet[Subscriber]:
    """With the number of visitors beneath each, which is all that members see of those."""
    caller.require(Ability.MANAGE)
    nested = Subject.objects.filter(subscriber=OuterRef("id"), standing=Standing.NESTED)
    visitors = nested.values("subscriber").annotate(count=Count("id")).values("count")
    found = Subscriber.objects.filter(agent__in=access.agents(caller)).select_related("login")
    return found.annotate(visitors=Coalesce(Subquery(visitors), 0))


def subscribers(caller: Caller, agent: Agent) -> QuerySet[Subscriber]:
    found = all_subscribers(caller)
    access.check_agent(caller, agent)
    return found.filter(agent=agent)


def all_subjects(caller: Caller) -> QuerySet[Subject]:
    pause = Pause.objects.filter(agent=OuterRef("agent"), digest=OuterRef("digest"))
    return access.subjects(caller).select_related("subscriber").annotate(paused=Exists(pause))


def subscriber_matches(text: str) -> Q:
    return (
        Q(external_id__icontains=text) | Q(name__icontains=text) | Q(login__email__icontains=text)
    )


def subjects(caller: Caller, agent: Agent) -> QuerySet[Subject]:
    return all_subjects(caller).filter(agent=agent)


def ids_of_users_named(caller: Caller, text: str) -> list[UUID]:
    """Whoever has this id, number or address, with any agent and on any channel."""
    named = Q(external_id=text) | Q(channel=Channel.EMAIL, external_id=text.lower())
    if PHONE_NUMBER.fullmatch(text.strip(DIRECTION_MARKS)):
        digits = "".join(filter(str.isdigit, text))
        named |= Q(channel__in=MESSENGERS, external_id__in=[digits, f"+{digits}"])
    people = access.subjects(caller).filter(known_as(named))
    linked = LinkedIdentity.objects.filter(subject__in=people)  # their ids from before the link
    return [*people.values_list("id", flat=True), *linked.values_list("id", flat=True)]


def known_as(named: Q) -> Q:
    """Subjects whose own identity, or one that is linked to it, has such an id and channel."""
    return named | Q(id__in=LinkedIdentity.objects.filter(named).values("subject"))


def identities_of(caller: Caller, who: Identity) -> list[Identity]:
    """All of a person's identities. The first is the one under which their memory is listed."""
    caller.require(Ability.READ_MEMORY)
    access.check_identity(caller, who)
    return [replace(who, link=link).as_named for link in (None, *links_of(who))]


def links_of(who: Identity | Subject) -> QuerySet[LinkedIdentity]:
    found = LinkedIdentity.objects.filter(subject__agent=who.agent, subject__digest=who.digest)
    return found.order_by("id")


def digests_of(who: Identity | Subject) -> list[str]:
    """Of all their identities, their own first."""
    return [who.digest, *links_of(who).values_list("digest", flat=True)]


def actor_name(column: str) -> Coalesce:
    """An annotation: the email of a member, present or former, or the name of a key."""
    ours = {"id": OuterRef(column), "workspace_id": OuterRef("workspace_id")}
    member = Member.objects.filter(**ours).values("login__email")
    former = FormerMember.objects.filter(**ours).values("email")
    key = ApiKey.objects.filter(**ours).values("name")
    return Coalesce(Subquery(member), Subquery(former), Subquery(key), output_field=CharField())


def listed_jobs(caller: Caller) -> QuerySet[Job]:
    """The agent's own jobs would tell a pinned key that there are other users."""
    found = access.jobs(caller)
    return found.exclude(subject_id=None) if caller.pin else found


def is_paused(who: Identity | Subject) -> bool:
    return bool(statements.run(f"SELECT {IS_PAUSED}", person_of(who))[0][0])


def person_of(who: Identity | Subject) -> dict[str, object]:
    return {"agent": who.agent.id, "digest": who.digest}


def may_learn(who: Identity | Subject) -> bool:
    return who.agent.remembers and not is_paused(who)
