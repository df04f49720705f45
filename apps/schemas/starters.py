"""Templates: schemas to start from."""

from typing import Any, NamedTuple

from apps.schemas.fields import PRIVATE, PUBLIC, Field


class Template(NamedTuple):
    slug: str
    name: str
    description: str
    fields: list[Field]
    stages: list[str]
    goals: list[str]

    @property
    def written(self) -> dict[str, Any]:
        """For ``save_schema``."""
        fields = [field.as_dict() for field in self.fields]
        return {"fields": fields, "stages": self.stages, "goals": self.goals}


_NAME = Field("name", "text", PUBLIC, "What they like to be called", max_length=200)
_LANGUAGE = Field("language", "text", PUBLIC, "The language they want answers in", max_length=60)
_COMPANY = Field("company", "text", PUBLIC, "The company they work for", max_length=200)
_LEVELS = ["beginner", "intermediate", "advanced"]

_SUPPORT_DESK = Template(
    "support-desk",
    "Support desk",
    "What a customer uses and how to reach them, so that nobody has to ask twice.",
    [
        _NAME,
        _LANGUAGE,
        _COMPANY,
        Field("plan", "text", PUBLIC, "The plan or subscription they are on", max_length=100),
        Field("products", "list", PUBLIC, "The products they use"),
        Field("devices", "list", PUBLIC, "Their devices and operating systems"),
        Field(
            "contact_method", "choice", PUBLIC, "How to contact them", ["chat", "email", "phone"]
        ),
        Field("technical_level", "choice", PRIVATE, "How technical an answer may be", _LEVELS),
        Field("open_issue", "text", PRIVATE, "The problem that is not solved yet"),
        Field("at_risk", "boolean", PRIVATE, "Whether they have spoken of cancelling"),
    ],
    ["new", "diagnosing", "waiting", "escalated", "resolved"],
    ["Identify the product", "Find the cause", "Confirm the fix"],
)

_SALES = Template(
    "sales",
    "Sales",
    "A prospect's need, budget and timing, from first contact to a decision.",
    [
        _NAME,
        _COMPANY,
        Field("job_title", "text", PUBLIC, "Their role at work", max_length=200),
        Field("team_size", "number", PUBLIC, "People on their team", minimum=1, integer=True),
        Field("needs", "list", PUBLIC, "The problems they want solved"),
        Field("current_tools", "list", PUBLIC, "What they use for it today"),
        Field("budget", "number", PRIVATE, "What they can spend in a year", minimum=0),
        Field("decision_date", "date", PRIVATE, "When they mean to decide"),
        Field("decision_maker", "boolean", PRIVATE, "Whether the decision is theirs"),
        Field("objections", "list", PRIVATE, "Their doubts about buying"),
    ],
    ["lead", "qualified", "demo", "proposal", "won", "lost"],
    ["Understand the need", "Learn the budget", "Book a demo", "Agree the next step"],
)

_TUTOR = Template(
    "tutor",
    "Tutor",
    "A learner's level, aims and sticking points, so that each lesson builds on the last.",
    [
        _NAME,
        _LANGUAGE,
        Field("subjects", "list", PUBLIC, "What they are studying"),
        Field("level", "choice", PUBLIC, "How far along they are", _LEVELS),
        Field("learning_goal", "text", PUBLIC, "What they want to be able to do"),
        Field("exam_date", "date", PUBLIC, "The day of their next exam"),
        Field("weekly_hours", "number", PUBLIC, "Hours of study a week", minimum=0, maximum=168),
        Field("interests", "list", PUBLIC, "Hobbies to draw examples from"),
        Field("mastered", "list", PRIVATE, "Topics they have shown they know"),
        Field("struggles_with", "list", PRIVATE, "Topics to come back to"),
    ],
    ["assessment", "foundations", "practice", "revision", "finished"],
    ["Assess their level", "Agree a study plan", "Pass a practice test"],
)

TEMPLATES = {template.slug: template for template in (_SUPPORT_DESK, _SALES, _TUTOR)}
