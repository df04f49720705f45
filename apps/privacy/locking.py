"""How work that locks several people's rows keeps clear of deadlock.

The order is subscribers by id, then subjects by id, then the agent. Work that cannot keep to it,
such as an import that meets its users one by one, runs while no other such work does. Call either
function before taking any row's lock. Work that locks one row needs neither.
"""

from django.db.models import QuerySet

from apps.core.locks import lock_until_commit
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subscriber


def in_order(caller: Caller) -> None:
    lock_until_commit(f"people:{caller.workspace_id}", shared=True)


def in_any_order(caller: Caller) -> None:
    lock_until_commit(f"people:{caller.workspace_id}")


def one_person_at_a_time(agent: Agent) -> None:
    """An erasure may meet a new host or subscriber late, and then locks it out of order."""
    lock_until_commit(f"erasing:{agent.id}")


def lock_subscribers(subscribers: QuerySet[Subscriber]) -> None:
    """No visitor can be added from here on. Lock a row in full only after its subjects.

    A write that holds a subject may check its reference to the subscriber as it commits.
    """
    list(subscribers.order_by("id").select_for_update(no_key=True).values_list("id"))
