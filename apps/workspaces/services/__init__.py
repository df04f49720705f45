from apps.workspaces.services.agents import create_agent, update_agent
from apps.workspaces.services.jobs import retry_job, retry_jobs
from apps.workspaces.services.keys import authenticate_key, create_key, revoke_key
from apps.workspaces.services.members import (
    accept_invitation,
    change_role,
    invite,
    open_invitation,
    remove_member,
    revoke_invitation,
)
from apps.workspaces.services.passwords import (
    make_reset_link,
    open_reset_link,
    request_reset_mail,
    reset_password,
    set_password,
)
from apps.workspaces.services.subjects import (
    check_may_learn,
    ensure_subject,
    lock_subject,
    set_paused,
)
from apps.workspaces.services.subscribers import create_subscriber, give_login, rename_subscriber
from apps.workspaces.services.workspaces import create_workspace, update_workspace

__all__ = [
    "accept_invitation",
    "authenticate_key",
    "change_role",
    "check_may_learn",
    "create_agent",
    "create_key",
    "create_subscriber",
    "create_workspace",
    "ensure_subject",
    "give_login",
    "invite",
    "lock_subject",
    "make_reset_link",
    "open_invitation",
    "open_reset_link",
    "remove_member",
    "rename_subscriber",
    "request_reset_mail",
    "reset_password",
    "retry_job",
    "retry_jobs",
    "revoke_invitation",
    "revoke_key",
    "set_password",
    "set_paused",
    "update_agent",
    "update_workspace",
]
