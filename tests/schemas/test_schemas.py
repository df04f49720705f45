import pytest

from apps.schemas.starters import TEMPLATES

SCHEMA = "/agents/helper/schema"


def changed(schema, field_name, /, **changes):
    fields = [f | changes if f["name"] == field_name else f for f in schema["fields"]]
    return schema | {"fields": fields}


def test_each_change_is_a_version_and_a_stale_one_conflicts(api, schema):
    assert api.put(SCHEMA, **schema).json()["version"] == 1
    assert api.put(SCHEMA, **changed(schema, "name", description="Theirs")).json()["version"] == 2
    assert api.put(SCHEMA, **schema).json()["code"] == "stale_version"
    assert [v["version"] for v in api.get(f"{SCHEMA}/versions").json()["results"]] == [2, 1]
    assert api.get(f"{SCHEMA}/versions/1").json()["fields"] == schema["fields"]


def test_renaming_keeps_values_history_and_progress(api, schema, read, history):
    values, goals = {"name": "Ada"}, {"Sign": "done"}
    api.patch("/agents/helper/profile", user="ada", values=values, stage="new", goals=goals)
    renamed = changed(schema, "name", name="full_name", renamed_from="name") | {
        "stages": [{"name": "fresh", "renamed_from": "new"}],
        "goals": [{"name": "Close", "renamed_from": "Sign"}],
    }
    del renamed["version"]
    assert [api.put(SCHEMA, **renamed).json()["version"] for _ in range(2)] == [2, 2]
    assert read() == {"values": {"full_name": "Ada"}, "stage": "fresh", "goals": {"Close": "done"}}
    assert [step["field"] for step in history()] == ["full_name"]


def test_two_fields_can_swap_names(api, agent, read):
    api.put(SCHEMA, fields=[{"name": name, "type": "text"} for name in "ab"])
    api.patch("/agents/helper/profile", user="ada", values={"a": "1", "b": "2"})
    api.put(
        SCHEMA, fields=[{"name": n, "type": "text", "renamed_from": o} for n, o in ("ab", "ba")]
    )
    assert read()["values"] == {"a": "2", "b": "1"}


def test_retyping_says_what_it_affects_and_converts_what_it_can(api, schema, write, read, history):
    write("ada", name="12")
    write("bob", name="Bob")
    retyped = changed(schema, "name", type="number")
    preview = api.post(f"{SCHEMA}/preview", **retyped).json()
    refusal = api.put(SCHEMA, **retyped)
    assert refusal.status_code == 409
    assert "of 2 stored, 1 would be converted and 1 deleted" in refusal.json()["detail"]
    assert preview == {"impact": refusal.json()["impact"], "needs_confirming": True}
    assert read("bob")["values"] == {"name": "Bob"}

    assert api.put(SCHEMA, **retyped, confirm=True).status_code == 200
    assert (read("ada")["values"], read("bob")["values"]) == ({"name": 12}, {})
    assert [(step["old"], step["new"]) for step in history()] == [(None, "12"), ("12", 12)]


@pytest.mark.parametrize(
    "change",
    [
        lambda schema: schema | {"fields": []},
        lambda schema: schema | {"stages": ["trial"]},
        lambda schema: schema | {"goals": []},
        lambda schema: changed(schema, "plan", choices=["Free"]),
        lambda schema: changed(schema, "plan", name="tier"),
    ],
)
def test_nothing_stored_is_lost_without_confirmation(api, schema, read, change):
    stored = {"values": {"plan": "Pro"}, "stage": "new", "goals": {"Sign": "done"}}
    api.patch("/agents/helper/profile", user="ada", **stored)
    assert api.put(SCHEMA, **change(schema)).json()["code"] == "confirmation_needed"
    assert read() == stored
    api.put(SCHEMA, **change(schema), confirm=True)
    api.put(SCHEMA, **schema | {"version": 2})
    assert read() != stored


def test_a_change_leaves_other_agents_alone(api, schema, outsider, write, read):
    write(name="Ada")
    outsider.put(SCHEMA, fields=schema["fields"])
    assert outsider.put(SCHEMA, fields=[]).status_code == 200
    assert read()["values"] == {"name": "Ada"}


@pytest.mark.parametrize(
    ("field", "told"),
    [
        ({"type": "string"}, "one of: text, number"),
        ({"type": "choice"}, "needs its 'choices'"),
        ({"type": "choice", "choices": ["a", "A"]}, "more than once"),
        ({"type": "text", "minimum": 0}, "takes no 'minimum'"),
        ({"type": "number", "minimum": 2, "maximum": 1}, "lower bound"),
        ({"type": "date", "minimum": "soon"}, "takes a date"),
        ({"type": "text", "pattern": "("}, "regular expression"),
        ({"type": "text", "name": "a/b"}, "Use letters"),
        ({"type": "text", "name": "First"}, "more than once"),
        ({"type": "text", "renamed_from": "gone"}, "not among the fields"),
        ({"type": "text", "colour": "red"}, "Unknown field"),
    ],
)
def test_a_bad_definition_is_refused_with_its_cause(api, agent, field, told):
    response = api.put(SCHEMA, fields=[{"name": "first", "type": "text"}, {"name": "f", **field}])
    assert response.status_code == 400
    assert told in response.json()["detail"]
    assert api.get(SCHEMA).json() == {"version": 0, "fields": [], "stages": [], "goals": []}


@pytest.mark.parametrize("slug", TEMPLATES)
def test_a_template_survives_export_and_import(api, agent, outsider, slug):
    assert slug in [each["slug"] for each in api.get("/schema-templates").json()["results"]]
    saved = api.put(f"{SCHEMA}/template", template=slug).json()
    exported = api.get(f"{SCHEMA}/json-schema").json()
    imported = outsider.put(f"{SCHEMA}/json-schema", json_schema=exported).json()
    assert imported == saved | {"ignored": []}


def test_json_schema_as_other_tools_write_it(api, agent):
    document = {
        "$defs": {"Plan": {"enum": ["free", "pro"], "type": "string", "title": "Plan"}},
        "type": "object",
        "required": ["age"],
        "properties": {
            "age": {"type": ["integer", "null"], "minimum": 0, "multipleOf": 2},
            "plan": {"anyOf": [{"$ref": "#/$defs/Plan"}, {"type": "null"}], "default": None},
            "born": {"type": "string", "format": "date", "x-visibility": "public"},
        },
    }
    answer = api.put(f"{SCHEMA}/json-schema", json_schema=document).json()
    age, plan, born = answer["fields"]
    assert (age["integer"], age["minimum"], age["visibility"]) == (True, 0, "private")
    assert (plan["choices"], born["type"]) == (["free", "pro"], "date")
    assert answer["ignored"] == ["required", "age.multipleOf"]


@pytest.mark.parametrize(
    "shape",
    [
        True,
        {"type": "object"},
        {"type": "array", "items": {"type": "number"}},
        {"$ref": "#/properties/odd"},
        {"$ref": "other.json#/a"},
    ],
)
def test_json_schema_that_a_profile_cannot_hold_names_the_property(api, agent, shape):
    response = api.put(f"{SCHEMA}/json-schema", json_schema={"properties": {"odd": shape}})
    assert (response.status_code, response.json()["field"]) == (400, "odd")


def test_a_language_model_drafts_a_schema_that_can_be_saved(api, agent, fake_llm):
    field = {"name": "Shoe size", "type": "number", "visibility": "public"}
    fake_llm.reply({"fields": [field], "stages": ["browsing"], "goals": []})
    draft = api.post(f"{SCHEMA}/draft", description="Sells shoes").json()
    assert api.get(SCHEMA).json()["version"] == 0
    assert api.put(SCHEMA, **draft).json()["fields"][0]["name"] == "shoe_size"


def test_drafting_without_a_language_model_says_what_to_do(api, agent):
    assert "template" in api.post(f"{SCHEMA}/draft", description="Sells shoes").json()["detail"]
