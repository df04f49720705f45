import pytest

from memoryhub import environment
from tests.release import reading, releases
from tests.release.compatibility import breaking_changes

NOTES, SEARCH = "/api/v1/agents/{slug}/notes", "/api/v1/agents/{slug}/search"
GONE = object()
TEXT = {"type": "string"}


def test_this_version_is_recorded():
    assert releases.current() in releases.recorded(), "Run `make release-files`."


def test_no_program_written_for_a_release_is_broken(release, client):
    today = reading.schema(client).json()

    assert breaking_changes(release.schema(), today) == []


def test_no_setting_of_a_release_is_gone(release):
    assert set(release.observed["settings"]) <= set(environment.known_names)


def edit(*path, to):
    def apply(schema):
        for step in path[:-1]:
            schema = schema[step]
        if to is GONE:
            del schema[path[-1]]
        else:
            schema[path[-1]] = to(schema[path[-1]]) if callable(to) else to

    return apply


def shape(name, *path, to):
    return edit("components", "schemas", name, *path, to=to)


def field(name, *path, to):
    return shape(name, "properties", *path, to=to)


def parameters(to):
    return edit("paths", NOTES, "get", "parameters", to=to)


def new_parameter(**options):
    return parameters(lambda old: [*old, {"in": "query", "name": "x", "schema": TEXT, **options}])


def changes_after(change):
    first = releases.Release("0.1.0")
    change(new := first.schema())
    return breaking_changes(first.schema(), new)


BREAKING = {
    f"POST {SEARCH} was removed": edit("paths", SEARCH, to=GONE),
    f"GET {NOTES} was removed": edit("paths", NOTES, "get", to=GONE),
    "201 was removed": edit("paths", NOTES, "post", "responses", "201", to=GONE),
    "is no longer application/json": edit("paths", NOTES, "post", "requestBody", to=GONE),
    "query.user was removed": parameters(lambda old: [p for p in old if p["name"] != "user"]),
    "query.limit changed its type": parameters(lambda old: [p | {"schema": TEXT} for p in old]),
    "query.x is now required": new_parameter(required=True),
    "body.key was removed": field("NoteIn", "key", to=GONE),
    "body.key is now required": shape("NoteIn", "required", to=["text", "key"]),
    "body.kind has a stricter enum": field("NoteIn", "kind", "enum", to=["fact"]),
    "body.limit has a stricter maximum": field("SearchIn", "limit", "maximum", to=2),
    "retention_days may no longer be null": field("AgentIn", "retention_days", "nullable", to=GONE),
    "messages[].content changed its alternatives": field("MessageIn", "content", to=TEXT),
    "200.results[].text was removed": field("NoteOut", "text", to=GONE),
    "200.results[].text may now be null": field("NoteOut", "text", "nullable", to=True),
    "200.results[].score changed its type": field("ItemOut", "score", to=TEXT),
    "200.results[].id is no longer always there": shape("NoteOut", "required", to=[]),
    "evidence[].quote was removed": field("EvidenceOut", "quote", to=GONE),
}
HARMLESS = {
    "route": edit("paths", "/api/v1/new", to={"get": {"responses": {}}}),
    "optional parameter": new_parameter(),
    "optional input": field("NoteIn", "x", to=TEXT),
    "input no longer required": shape("NoteIn", "required", to=[]),
    "choice": field("NoteIn", "kind", "enum", to=lambda old: [*old, "x"]),
    "higher limit": field("SearchIn", "limit", "maximum", to=10**6),
    "answer field": field("NoteOut", "x", to=TEXT),
    "wording": field("NoteOut", "text", "description", to="Other words."),
}


@pytest.mark.parametrize("expected", BREAKING)
def test_a_breaking_change_is_named(expected):
    assert [each for each in changes_after(BREAKING[expected]) if each.endswith(expected)]


@pytest.mark.parametrize("addition", HARMLESS)
def test_an_addition_breaks_nothing(addition):
    assert changes_after(HARMLESS[addition]) == []
