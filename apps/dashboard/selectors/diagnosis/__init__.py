"""Why an agent does not remember: checks of its settings, its work and one of its users."""

from dataclasses import dataclass

from apps.audit import services as audit
from apps.dashboard.selectors.diagnosis.agents import check_agent
from apps.dashboard.selectors.diagnosis.checks import Check, Verdict
from apps.dashboard.selectors.diagnosis.tracing import Trace, trace
from apps.dashboard.selectors.diagnosis.users import check_user
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

__all__ = ["Check", "Verdict", "diagnose"]


@dataclass(frozen=True)
class Diagnosis:
    checks: list[Check]  # the worst first
    trace: Trace | None


def diagnose(
    caller: Caller, agent: Agent, who: Identity | None = None, about: str = ""
) -> Diagnosis:
    """``about`` is a word or phrase that the user's memory should hold."""
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    subject = access.find_subject(caller, who) if who else None
    traced = trace(caller, who, subject, about) if who and subject and about.strip() else None
    checks = [traced.check] if traced else []
    checks += check_user(caller, who, subject) if who else []
    checks += check_agent(caller, agent, subject)
    read, subject_id = traced.read if traced else [], subject.id if subject else None
    audit.retrieved(caller, "diagnosis.read", read, agent_id=agent.id, subject_id=subject_id)
    return Diagnosis(sorted(checks, key=lambda check: list(Verdict).index(check.verdict)), traced)
