from apps.workspaces.models.accounts import Invitation, LoginFailures
from apps.workspaces.models.agents import Agent
from apps.workspaces.models.keys import ApiKey
from apps.workspaces.models.members import FormerMember, Login, Member, Role, Workspace
from apps.workspaces.models.subjects import (
    Attributed,
    Channel,
    LinkedIdentity,
    Pause,
    Standing,
    Subject,
    Subscriber,
)

__all__ = [
    "Agent",
    "ApiKey",
    "Attributed",
    "Channel",
    "FormerMember",
    "Invitation",
    "LinkedIdentity",
    "Login",
    "LoginFailures",
    "Member",
    "Pause",
    "Role",
    "Standing",
    "Subject",
    "Subscriber",
    "Workspace",
]
