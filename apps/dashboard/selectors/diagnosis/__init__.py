"""Why an agent does not remember: checks of its settings, its work and one of its users."""

from apps.audit import services as audit
from apps.dashboard.selectors.diagnosis.agents import check_agent
from apps.dashboard.selectors.diagnosis.checks import Check, Verdict
from apps.dashboard.selectors.diagnosis.users import check_user
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

__all__ = ["Check", "Verdict", "diagnose"]


def diagnose(
    caller: Caller, agent: Agent, who: Identity | None = None, about: str = ""
) -> list[Check]:
    """The worst first. ``about`` is a word or phrase that the user's memory should hold."""
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    subject = access.find_subject(caller, who) if who else None
    checks = list(check_user(caller, who, subject, about)) if who else []
    checks += check_agent(caller, agent, subject)
    audit.retrieved(
        caller, "diagnosis.read", agent_id=agent.id, subject_id=subject.id if subject else None
    )
    return sorted(checks, key=lambda check: list(Verdict).index(check.verdict))
