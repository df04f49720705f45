"""The sidebar, and the tabs of an agent and of a user. A place is a URL name in the admin."""

from typing import TYPE_CHECKING, Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse

if TYPE_CHECKING:
    from apps.workspaces.models import Agent, Subject


class Place(NamedTuple):
    name: str
    title: str
    icon: str
    purpose: str


SECTIONS = {
    "Memory": [
        Place(
            "memories_note_changelist",
            "Memories",
            "neurology",
            "Every note, across users and agents.",
        ),
        Place(
            "workspaces_agent_changelist",
            "Agents",
            "smart_toy",
            "Each agent, with a tab for each store.",
        ),
        Place(
            "workspaces_subject_changelist",
            "Users",
            "person",
            "Each person, with a tab for each store.",
        ),
        Place(
            "learning_curationrun_changelist",
            "Curation runs",
            "merge",
            "What was merged, replaced or retired.",
        ),
    ],
    "Shared": [
        Place(
            "memories_note_candidates",
            "Promotion candidates",
            "move_up",
            "Notes that look useful to everyone.",
        ),
        Place(
            "memories_projectstatement_changelist",
            "Project context",
            "public",
            "What every agent is told.",
        ),
        Place(
            "teams_team_changelist", "Teams and fleets", "hub", "What agents share with each other."
        ),
    ],
    "Oversight": [
        Place(
            "audit_entry_changelist",
            "Audit log",
            "history",
            "Who stored, read, changed or deleted what.",
        ),
        Place(
            "privacy_receipt_changelist",
            "Erasure receipts",
            "receipt_long",
            "What was erased, and what is left to review.",
        ),
        Place(
            "jobs_job_changelist", "Jobs", "pending_actions", "Background work, and what failed."
        ),
    ],
    "Workspace": [
        Place("workspaces_member_changelist", "Members", "group", "Roles and password resets."),
        Place(
            "workspaces_invitation_changelist",
            "Invitations",
            "mail",
            "Links that have not been used yet.",
        ),
        Place(
            "workspaces_apikey_changelist",
            "Keys",
            "key",
            "Management keys, and every agent's keys.",
        ),
        Place("webhooks_webhook_changelist", "Webhooks", "webhook", "Who is told of changes."),
        Place(
            "workspaces_workspace_changelist",
            "Settings",
            "settings",
            "The master switch, limits and export.",
        ),
    ],
}

_OF_BOTH = {
    "Memories": "memories_note_changelist",
    "Profile": "schemas_fieldvalue_changelist",
    "Threads": "conversations_thread_changelist",
    "Attachments": "knowledge_document_attachments",
}
_OVERSIGHT = {"Curation": "learning_curationrun_changelist", "Audit": "audit_entry_changelist"}
USER_TABS = {**_OF_BOTH, "Team entries": "teams_entry_changelist", **_OVERSIGHT}
AGENT_TABS = {
    "Users": "workspaces_subject_changelist",
    "Subscribers": "workspaces_subscriber_changelist",
    "Contacts": "integrations_contact_changelist",
    **_OF_BOTH,
    "Knowledge": "knowledge_document_changelist",
    "Schema": "schemas_schema_changelist",
    "Teams": "teams_team_changelist",
    "Entries": "teams_entry_changelist",
    **_OVERSIGHT,
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    """In the shape that django-unfold draws."""
    links = {p: reverse(f"admin:{p.name}") for places in SECTIONS.values() for p in places}
    here = max((url for url in links.values() if request.path.startswith(url)), key=len, default="")

    def item(place: Place) -> dict[str, Any]:
        link = links[place]
        return {**place._asdict(), "link": link, "active": link == here, "has_permission": True}

    return [{"title": title, "items": [*map(item, places)]} for title, places in SECTIONS.items()]


def tabs(request: HttpRequest, owner: "Agent | Subject") -> list[tuple[str, str, bool]]:
    """Each tab is a store's own list, narrowed to the agent or the user."""
    kind = owner._meta.model_name
    parameter, places = ("agent", AGENT_TABS) if kind == "agent" else ("user", USER_TABS)
    overview = reverse(f"admin:workspaces_{kind}_change", args=[owner.id])
    found = [(overview, "Overview", request.path == overview)]
    for label, name in places.items():
        path = reverse(f"admin:{name}")
        found.append((f"{path}?{parameter}={owner.id}", label, request.path == path))
    return found
