"""The schema editor. Each change is a new version, and one that touches stored values asks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from apps import llm
from apps.core.errors import Invalid, NotFound
from apps.dashboard.views.inputs import posted
from apps.dashboard.views.setup import schema_forms as forms
from apps.learning.services.drafts import propose_schema
from apps.schemas import definitions, json_schema, selectors, services
from apps.schemas.models import Schema
from apps.schemas.starters import TEMPLATES
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.models import Agent
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, problems_in

Written = dict[str, list[dict[str, Any]]]

PARTS = ("fields", "stages", "goals")
SOURCES = {
    "template": (forms.TemplateForm, "Start from a template"),
    "draft": (forms.DraftForm, "Draft with AI"),
    "import": (forms.ImportForm, "Import JSON Schema"),
}


@page(Ability.READ_SETTINGS)
def schema(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    context = {"agent": agent, "schema": selectors.schema_of(agent)}
    return render(request, "setup/schema.html", context)


@page(Ability.READ_SETTINGS)
def export(request: PageRequest, slug: str) -> HttpResponse:
    document = json_schema.export(selectors.schema_of(access.agent(request.caller, slug)))
    return JsonResponse(
        document,
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": f'attachment; filename="{slug}.schema.json"'},
    )


@page(Ability.MANAGE, methods=FORM)
def edit(request: PageRequest, slug: str, part: str) -> HttpResponse:
    """Add a field, stage or goal, or change the one that the address names."""
    agent = access.agent(request.caller, slug)
    current = selectors.schema_of(agent)
    written = _written(current)
    place, old = len(written[part]), dict[str, Any]()
    if "name" in request.GET:
        place = _place(request, written[part])
        old = written[part].pop(place)
    initial = old | {"choices": "\n".join(old.get("choices", ()))}
    form = (forms.FieldForm if part == "fields" else forms.StepForm)(
        posted(request),
        initial=initial | {"position": place, "version": current.version},
        others=[item["name"] for item in written[part]],
    )
    if form.is_valid():
        item, version = form.item(), form.cleaned_data["version"]
        if old and old["name"] != item["name"]:
            item["renamed_from"] = old["name"]
        written[part].insert(form.cleaned_data["position"], item)
        with problems_in(form), _without_paths():
            impacts = services.preview_schema(request.caller, agent, written)
            if any(impact.needs_confirming for impact in impacts):
                return _review(request, agent, written, version)
            return _save(request, agent, written, version)
    context = {"form": form, "noun": part.removesuffix("s"), "old": old}
    return render(request, "setup/schema_item.html", context)


@page(Ability.MANAGE)
def remove(request: PageRequest, slug: str, part: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    current = selectors.schema_of(agent)
    written = _written(current)
    del written[part][_place(request, written[part])]
    return _review(request, agent, written, current.version)


@page(Ability.MANAGE, methods=FORM)
def bring_in(request: PageRequest, slug: str, source: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    current = selectors.schema_of(agent)
    shape, title = SOURCES[source]
    form = shape(posted(request))
    if current.is_empty:
        del form.fields["keep"]
    if form.is_valid():
        with problems_in(form):
            written, ignored = _fetch(request, form.cleaned_data)
            if form.cleaned_data.get("keep"):
                written = _added(_written(current), definitions.parse(written))
            return _review(request, agent, written, current.version, ignored)
    lacks_model = source == "draft" and not llm.is_configured()
    context = {"agent": agent, "form": form, "title": title, "lacks_model": lacks_model}
    return render(request, "setup/schema_source.html", context)


@page(Ability.MANAGE, methods=("POST",))
def confirm(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    form = forms.ReviewForm(request.POST)
    if not form.is_valid():
        raise Invalid("The change did not arrive whole. Reload the page and make it again.")
    written, version = form.cleaned_data["definition"], form.cleaned_data["version"]
    return _save(request, agent, written, version, confirm=True)


def _written(source: Schema) -> Written:
    return {
        "fields": list(source.fields),
        "stages": [{"name": name} for name in source.stages],
        "goals": [{"name": name} for name in source.goals],
    }


def _place(request: PageRequest, items: list[dict[str, Any]]) -> int:
    for place, item in enumerate(items):
        if item["name"] == request.GET.get("name"):
            return place
    raise NotFound("That is no longer in the schema. Reload the page.")


def _fetch(request: PageRequest, given: dict[str, Any]) -> json_schema.Imported:
    if "template" in given:
        return json_schema.Imported(TEMPLATES[given["template"]].written, [])
    if "description" in given:
        return json_schema.Imported(propose_schema(request.caller, given["description"]), [])
    return json_schema.read(given["json_schema"])


def _added(written: Written, definition: definitions.Definition) -> Written:
    for part, items in _written(Schema(**definition.as_dict())).items():
        known = {item["name"].casefold() for item in written[part]}
        written[part] += [item for item in items if item["name"].casefold() not in known]
    return written


@contextmanager
def _without_paths() -> Iterator[None]:
    """The form holds one item, so what the service calls ``fields.3.name`` is its ``name``."""
    try:
        yield
    except Invalid as problem:
        path = re.compile(rf"\b(?:{'|'.join(PARTS)})\.\d+\.")
        raise Invalid(path.sub("", problem.detail), field=path.sub("", problem.field)) from None


def _review(
    request: PageRequest, agent: Agent, written: Written, version: int, ignored: Sequence[str] = ()
) -> HttpResponse:
    impacts = services.preview_schema(request.caller, agent, written)
    fields = definitions.parse(written).fields
    context = {
        "agent": agent,
        "form": forms.ReviewForm(initial={"definition": written, "version": version}),
        "impacts": [
            (impact, fields.get(impact.new_name or "") if impact.part == "fields" else None)
            for impact in sorted(impacts, key=lambda impact: not impact.needs_confirming)
        ],
        "lost": sum(impact.lost for impact in impacts),
        "ignored": ignored,
    }
    return render(request, "setup/schema_review.html", context)


def _save(
    request: PageRequest, agent: Agent, written: Written, version: int, *, confirm: bool = False
) -> HttpResponse:
    saved = services.save_schema(request.caller, agent, written, version=version, confirm=confirm)
    messages.success(request, f"Version {saved.version} of the schema is in force.")
    return go_to(request, "agent-schema", agent.slug)
