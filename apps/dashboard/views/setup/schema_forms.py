from typing import Any

from django import forms

from apps.dashboard.views.inputs import lines
from apps.schemas.fields import CONSTRAINTS, NAME_CHARS, PRIVATE, PUBLIC
from apps.schemas.models import STEP_CHARS
from apps.schemas.starters import TEMPLATES


class VersionedForm(forms.Form):
    """It carries the version that was on screen, so that two editors cannot undo each other."""

    version = forms.IntegerField(widget=forms.HiddenInput)


class StepForm(VersionedForm):
    name = forms.CharField(max_length=STEP_CHARS, widget=forms.TextInput({"autofocus": True}))
    position = forms.TypedChoiceField(coerce=int)

    def __init__(self, *args: Any, others: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        places = ["First", *(f"After {name}" for name in others)]
        self.fields["position"] = forms.TypedChoiceField(choices=enumerate(places), coerce=int)

    def item(self) -> dict[str, Any]:
        return {"name": self.cleaned_data["name"]}


class FieldForm(StepForm):
    name = forms.CharField(max_length=NAME_CHARS, widget=forms.TextInput({"autofocus": True}))
    description = forms.CharField(
        max_length=1000, required=False, help_text="Tells the agent and memoryhub what goes here."
    )
    type = forms.ChoiceField(choices=[(name, name.capitalize()) for name in CONSTRAINTS])
    visibility = forms.ChoiceField(
        choices=[(PRIVATE, "Private"), (PUBLIC, "Public: the user can edit it")]
    )
    choices = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. A list with none takes any text.",
    )
    minimum = forms.CharField(required=False)
    maximum = forms.CharField(required=False)
    integer = forms.BooleanField(label="Whole numbers only", required=False)
    min_length = forms.IntegerField(label="Fewest characters", required=False)
    max_length = forms.IntegerField(label="Most characters", required=False)
    pattern = forms.CharField(required=False, strip=False, help_text="A regular expression (RE2).")
    max_items = forms.IntegerField(label="Most items", required=False)

    def constraints(self) -> list[tuple[forms.BoundField, str]]:
        """Each constraint's input, with the types that take it."""
        taken = {
            name: [kind for kind in CONSTRAINTS if name in CONSTRAINTS[kind]]
            for name in self.fields
        }
        return [(self[name], " ".join(kinds)) for name, kinds in taken.items() if kinds]

    def item(self) -> dict[str, Any]:
        given: dict[str, Any] = self.cleaned_data | {"choices": lines(self.cleaned_data["choices"])}
        names = ("name", "type", "visibility", "description", *CONSTRAINTS[given["type"]])
        return {name: given[name] for name in names if given[name] not in (None, "", [])}


class SourceForm(forms.Form):
    """A whole schema from somewhere else."""

    keep = forms.BooleanField(
        label="Keep the current fields, stages and goals",
        required=False,
        initial=True,
        help_text="Only what is new is added. Otherwise the schema is replaced.",
    )


class TemplateForm(SourceForm):
    template = forms.ChoiceField(
        choices=[(each.slug, f"{each.name}. {each.description}") for each in TEMPLATES.values()],
        initial=next(iter(TEMPLATES)),
        widget=forms.RadioSelect,
    )
    field_order = ["template"]


class DraftForm(SourceForm):
    description = forms.CharField(
        label="What does this agent do, and for whom?",
        max_length=4000,
        widget=forms.Textarea({"rows": 5, "autofocus": True}),
        help_text="This text goes to your language model. You see its draft before it is saved.",
    )
    field_order = ["description"]


class ImportForm(SourceForm):
    json_schema = forms.JSONField(
        label="JSON Schema",
        widget=forms.Textarea({"rows": 10, "autofocus": True, "class": "code"}),
        help_text="Paste the schema of an object with flat properties.",
    )
    field_order = ["json_schema"]


class ReviewForm(VersionedForm):
    definition = forms.JSONField(widget=forms.HiddenInput)
