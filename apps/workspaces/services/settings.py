from collections.abc import Collection
from typing import Any

from apps.core.errors import Invalid
from apps.workspaces.models import Agent, Workspace


def assign(target: Agent | Workspace, changes: dict[str, Any], allowed: Collection[str]) -> None:
    """Set and validate settings without saving them."""
    for name, value in changes.items():
        if name not in allowed:
            raise Invalid(f"'{name}' is not a setting. Known: {', '.join(allowed)}.", field=name)
        setattr(target, name, value)
    target.clean_fields(exclude=["workspace"])
