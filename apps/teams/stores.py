from apps.core.registry import Owner, declare
from apps.teams.models import Entry, Membership, Team

declare(Team, Owner.WORKSPACE, "workspace_id", store="teams")
declare(Membership, Owner.WORKSPACE, "team__workspace_id", store="team_members")
declare(Entry, Owner.WORKSPACE, "team__workspace_id", store="team_entries")
