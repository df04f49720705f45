"""Starting shapes for a team. Each grants its lead, and suggests keys without writing any."""

from typing import NamedTuple


class Blueprint(NamedTuple):
    slug: str
    name: str
    description: str
    keys: dict[str, str]  # what each suggested key is for


BLUEPRINTS = {
    blueprint.slug: blueprint
    for blueprint in (
        Blueprint(
            "lead-workers",
            "A lead with workers",
            "One agent plans and publishes; the others read the plan and do the work.",
            {
                "objective": "What the team is to achieve, and how to tell when it has.",
                "plan": "The steps, in order, and who has each.",
                "status": "What is done, under way and blocked.",
                "decisions": "What has been settled, so that nobody reopens it.",
                "conventions": "Formats, names and tone that all work follows.",
            },
        ),
        Blueprint(
            "orchestrator-specialists",
            "An orchestrator with specialists",
            "One agent routes each request and keeps what the specialists need to know.",
            {
                "routing": "Which specialist takes which kind of request.",
                "handoff": "What a specialist is given, and what it hands back.",
                "policies": "Rules that bind every specialist.",
                "known-issues": "Current problems and their workarounds.",
                "escalation": "When and how to bring in a person.",
            },
        ),
    )
}
