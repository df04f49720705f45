from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.core import limits, locks
from apps.core.errors import Invalid, Refused, TooLarge
from apps.learning.catalog import key_of
from apps.learning.models import CatalogObject
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent

MOST_NAMES = 50_000


@transaction.atomic
def replace_catalog(caller: Caller, agent: Agent, names: Iterable[str]) -> dict[str, int]:
    """Notes are left alone: the next curation retires them, and its dry run tells which."""
    caller.require(Ability.WRITE_SHARED)
    access.check_agent(caller, agent)
    given = {_checked_key(name): name.strip() for name in names}
    if len(given) > MOST_NAMES:
        raise Refused(f"A catalog holds {MOST_NAMES:,} names.", code="too_many", field="names")
    locks.lock_until_commit(f"catalog:{agent.id}")
    now, present = timezone.now(), agent.catalog.filter(gone_at=None)
    before = set(present.values_list("key", flat=True))
    added, removed = given.keys() - before, before - given.keys()
    CatalogObject.objects.bulk_create(
        [CatalogObject(agent=agent, key=key, name=given[key]) for key in sorted(added)],
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["agent", "key"],
        update_fields=["name", "gone_at", "changed_at"],
    )
    present.filter(key__in=removed).update(gone_at=now, changed_at=now)
    counts = {"count": len(given), "added": len(added), "removed": len(removed)}
    audit.changed(caller, "catalog.replace", agent_id=agent.id, counts=counts)
    return counts


def _checked_key(name: str) -> str:
    if len(name) > limits.NAME_CHARS:
        raise TooLarge(f"A name takes {limits.NAME_CHARS} characters.", field="names")
    limits.check_storable(name, "names")
    if not (key := key_of(name)):
        raise Invalid("Each name needs a letter or a digit.", field="names")
    return key
