from apps.workspaces.services.agents import create_agent, update_agent
from apps.workspaces.services.jobs import retry_job
from apps.workspaces.services.keys import authenticate_key, create_key, revoke_key
from apps.workspaces.services.subjects import (
    check_may_learn,
    create_subscriber,
    ensure_subject,
    lock_subject,
    set_paused,
)
from apps.workspaces.services.workspaces import create_workspace, update_workspace

__all__ = [
    "authenticate_key",
    "check_may_learn",
    "create_agent",
    "create_key",
    "create_subscriber",
    "create_workspace",
    "ensure_subject",
    "lock_subject",
    "retry_job",
    "revoke_key",
    "set_paused",
    "update_agent",
    "update_workspace",
]
