from django.apps import AppConfig


class WorkspacesConfig(AppConfig):
    name = "apps.workspaces"

    def ready(self) -> None:
        from auditlog.registry import auditlog

        from apps.workspaces.models import Agent, ApiKey, Member, Workspace

        # Switches and numbers only: free text would put content in the log.
        for model, fields in (
            (Workspace, ["memory_enabled", "audit_retention_days", "daily_token_cap"]),
            (Member, ["role"]),
            (Agent, list(Agent.SWITCHES)),
            (ApiKey, ["read_only", "reaches_subscribers", "expires_at", "revoked_at"]),
        ):
            auditlog.register(model, include_fields=fields)
