"""The tokens that a workspace spends on its language model, and its daily cap."""

from django.db.models import F
from django.utils import timezone

from apps import llm
from apps.learning.models import TokenUsage
from apps.workspaces.models import Workspace


def tokens_left(workspace: Workspace) -> int | None:
    """What today's cap still allows; None when there is no cap."""
    if workspace.daily_token_cap is None:
        return None
    today = workspace.token_usage.filter(day=timezone.now().date())
    return max(0, workspace.daily_token_cap - sum(today.values_list("tokens", flat=True)))


def may_use_model(workspace: Workspace) -> bool:
    return llm.is_configured() and tokens_left(workspace) != 0


def record_tokens(workspace: Workspace, tokens: int) -> None:
    if tokens:
        today, _ = TokenUsage.objects.get_or_create(workspace=workspace, day=timezone.now().date())
        TokenUsage.objects.filter(id=today.id).update(tokens=F("tokens") + tokens)
