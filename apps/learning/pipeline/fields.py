"""Applies a proposed value of a profile field."""

from apps.core.errors import Problem
from apps.learning.checks import Checks, Rejected
from apps.learning.pipeline.outcome import Outcome
from apps.learning.proposals import SetField
from apps.learning.services.contradictions import open_for_field
from apps.schemas import services as profiles
from apps.schemas.fields import readable
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

_ACTIONS = {profiles.Outcome.DISAGREES: "contradicted"}


def apply(
    caller: Caller, subject: Subject, proposal: SetField, checks: Checks, outcome: Outcome
) -> None:
    source = checks.source(proposal.source_id, proposal.quote)
    stated = f"{proposal.name.replace('_', ' ')}: {readable(proposal.value)}"
    origin = profiles.Origin(
        said_at=source.at,
        message_id=source.id,
        quote=checks.quote_to_keep(stated, proposal.quote, source),
    )
    try:
        learned = profiles.learn_value(caller, subject, proposal.name, proposal.value, origin)
    except Problem as problem:
        is_named = problem.code in ("secret", "unknown_field")
        raise Rejected(problem.code if is_named else "invalid_value") from None
    if learned.outcome == profiles.Outcome.DISAGREES:
        open_for_field(caller, learned, origin)
    action = _ACTIONS.get(learned.outcome, learned.outcome.value)
    outcome.add("fields", source.id, value_id=learned.row.id, action=action)
