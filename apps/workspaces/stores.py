from apps.core.registry import Owner, declare, exempt
from apps.workspaces.models import (
    Agent,
    ApiKey,
    FormerMember,
    Invitation,
    LinkedIdentity,
    Login,
    LoginFailures,
    Member,
    Pause,
    Subject,
    Subscriber,
    Workspace,
)

declare(Workspace, Owner.WORKSPACE, "id", store="workspaces")
declare(Member, Owner.WORKSPACE, "workspace_id", store="members", exported=False)
declare(FormerMember, Owner.WORKSPACE, "workspace_id", store="former_members", exported=False)
declare(Invitation, Owner.WORKSPACE, "workspace_id", store="invitations", exported=False)
declare(Agent, Owner.AGENT, "id", store="agents")
declare(Subscriber, Owner.AGENT, "agent_id", store="subscribers")
declare(Pause, Owner.AGENT, "agent_id", store="pauses")
declare(ApiKey, Owner.WORKSPACE, "workspace_id", store="keys", exported=False)
declare(ApiKey, Owner.AGENT, "agent_id", store="keys", exported=False)
declare(Subject, Owner.SUBJECT, "id", store="users")
declare(LinkedIdentity, Owner.SUBJECT, "subject_id", store="linked_identities")
exempt(Login, because="It spans workspaces, and goes with its last membership or subscription.")
exempt(LoginFailures, because="It holds counters under keyed hashes, for two hours at most.")
