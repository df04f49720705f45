from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry
from apps.schemas import selectors
from apps.schemas.fields import readable


def values(inquiry: Inquiry) -> list[Item]:
    """The stage with the goals, then each value in the schema's order."""
    if not (inquiry.subject and inquiry.survey.has_schema):
        return []
    if (profile := selectors.servable_profile(inquiry.subject)) is None:
        return []
    return _progress(profile) + [
        Item(
            Kind.PROFILE,
            value.id,
            f"{value.field.name}: {readable(value.value)}",
            value.said_at,
            label="" if value.field.is_public else "private",
            details={"field": value.field.name},
        )
        for value in profile.values
        if value.field.is_public or inquiry.caller.kind != "user"
    ]


def _progress(profile: selectors.Profile) -> list[Item]:
    if not profile.progress_at:
        return []
    goals = [f"{name} ({profile.goals.get(name, 'open')})" for name in profile.schema.goals]
    parts = {"stage": profile.stage, "goals": ", ".join(goals)}
    text = "; ".join(f"{name}: {part}" for name, part in parts.items() if part)
    return [Item(Kind.PROFILE, min(profile.progress_ids), text, profile.progress_at)]
