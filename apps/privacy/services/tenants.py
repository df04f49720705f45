"""Forgetting a whole agent or workspace. The audit log and the receipt stay."""

from django.db import transaction

from apps.audit import ledger
from apps.audit.actors import acting
from apps.core.registry import Owner
from apps.privacy import binning, holds, locking
from apps.privacy.erasure import Erasure
from apps.privacy.models import Hold, Receipt
from apps.privacy.services.people import delete_subjects, delete_unused_logins
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent


@transaction.atomic
def forget_agent(caller: Caller, agent: Agent) -> Receipt:
    caller.require(Ability.MANAGE)
    agent = access.one(access.agents(caller), id=agent.id)
    erasure = Erasure(caller)
    with acting(caller):
        _delete_agent(erasure, agent)
    ledger.record(ledger.Kind.AGENT, [agent.id], agent=agent)
    return erasure.receipt(Receipt.Kind.AGENT, [agent.id], agent_id=agent.id)


@transaction.atomic
def forget_workspace(caller: Caller) -> Receipt:
    caller.require(Ability.ADMINISTER)
    logins = list(caller.workspace.members.values_list("login_id", flat=True))
    erasure = Erasure(caller)
    with acting(caller):
        for agent in access.agents(caller).order_by("id"):
            _delete_agent(erasure, agent)
        erasure.delete_owners(Owner.WORKSPACE, [caller.workspace_id])
    delete_unused_logins(erasure, logins)
    ledger.record(ledger.Kind.WORKSPACE, [caller.workspace_id])
    return erasure.receipt(Receipt.Kind.WORKSPACE, [caller.workspace_id])


def _delete_agent(erasure: Erasure, agent: Agent) -> None:
    locking.in_any_order(erasure.caller)
    locking.lock_subscribers(agent.subscribers.all())
    delete_subjects(erasure, agent.subjects.all())
    # Subjects are locked before their agent, so those who came meanwhile need a second round.
    access.one(Agent.objects.select_for_update(), id=agent.id)
    delete_subjects(erasure, agent.subjects.all())
    logins = list(agent.subscribers.exclude(login=None).values_list("login_id", flat=True))
    holds.end(erasure, Hold.objects.filter(agent=agent))
    binning.put_knowledge_in_bin(erasure, agent)
    erasure.delete_owners(Owner.AGENT, [agent.id])
    delete_unused_logins(erasure, logins)
