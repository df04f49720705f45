from apps.core.locks import lock_until_commit
from apps.schemas.models import Schema
from apps.schemas.selectors import schema_of
from apps.workspaces.models import Agent


def held_schema(agent: Agent, *, to_change: bool = False) -> Schema:
    """The schema, which stays in force until the transaction ends. Lock the subject first.

    Otherwise a value could be written under a name or a type that was just done away with.
    """
    lock_until_commit(f"schema:{agent.id}", shared=not to_change)
    return schema_of(agent)
