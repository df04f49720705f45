import pytest

from apps.memories import trust
from apps.memories.models import Contradiction, Note
from apps.schemas.services import save_schema, update_profile
from apps.workspaces.callers import Caller
from tests.support.scan import tables_holding


@pytest.fixture
def listed(api):
    return lambda **query: api.get("/agents/helper/contradictions", user="ada", **query).json()[
        "results"
    ]


@pytest.fixture
def resolve(api, listed):
    def post(resolution, by=api, **body):
        path = f"/agents/helper/contradictions/{listed(status='all')[0]['id']}/resolve"
        return by.post(path, resolution=resolution, **body)

    return post


@pytest.fixture
def two_homes(write):
    return write("Lives in Oslo"), write("Lives in Bergen")


@pytest.fixture
def city(system, agent, ada, api):
    """Reads the field, which the user has set by hand."""
    field = {
        "name": "city",
        "type": "text",
        "visibility": "public",
        "description": "City they live in",
    }
    save_schema(system, agent, {"fields": [field]})
    update_profile(Caller.for_person(ada), ada, values={"city": "Oslo"})
    return lambda: ada.agent.subjects.get().values.get().value


def test_both_notes_stay_with_low_trust(two_homes, listed, notes):
    (found,) = listed()

    assert (found["first"]["text"], found["second"]["text"]) == tuple(notes())
    assert two_homes[1]["trust"]["level"] == "low"
    assert two_homes[1]["trust"]["reasons"][-1]["code"] == "contradicted"


@pytest.mark.parametrize(
    ("resolution", "body", "left"),
    [
        ("keep_first", {}, ["Lives in Oslo"]),
        ("keep_second", {}, ["Lives in Bergen"]),
        ("keep_both", {}, ["Lives in Oslo", "Lives in Bergen"]),
        ("write_new", {"new": "Winters in Oslo, summers in Bergen"}, None),
    ],
)
def test_resolutions(two_homes, resolve, listed, notes, resolution, body, left):
    assert resolve(resolution, **body).json()["status"] == "resolved"

    assert (notes(), listed()) == (left or [body["new"]], [])
    assert resolve("keep_both").status_code == 409


def test_a_bad_resolution_changes_nothing(two_homes, resolve, listed, outsider):
    assert resolve("write_new").status_code == 400
    assert resolve("write_new", new=7).status_code == 400
    assert resolve("keep_first", by=outsider).status_code == 404
    assert len(listed()) == 1


def test_retiring_a_side_settles_it_and_forgetting_one_erases_it(two_homes, api, listed):
    path = f"/agents/helper/notes/{two_homes[0]['id']}"
    api.post(f"{path}/retire")
    assert (len(listed()), len(listed(status="resolved"))) == (0, 1)

    api.delete(path)
    assert not Contradiction.objects.exists()


def test_extraction_fills_a_field(city, learn, agent):
    result = learn("I live in Lima.", user="bo")

    assert [entry["action"] for entry in result["fields"]] == ["set"]
    assert agent.subjects.get(external_id="bo").values.get().value == "Lima"


@pytest.mark.parametrize(
    ("resolution", "body", "value"),
    [
        ("keep_first", {}, "Oslo"),
        ("keep_second", {}, "Lima"),
        ("write_new", {"new": "Rome"}, "Rome"),
    ],
)
def test_a_value_set_by_hand_is_disputed_not_overwritten(
    city, learn, listed, resolve, resolution, body, value
):
    learn("I live in Lima.")
    learn("I live in Lima.", thread="t2")
    (found,) = listed()
    assert (found["field"]["first"], found["field"]["second"], city()) == ("Oslo", "Lima", "Oslo")
    assert resolve("keep_both").status_code == 422

    assert resolve(resolution, **body).status_code == 200
    assert (city(), listed()) == (value, [])


def test_forgetting_the_disputed_words_leaves_the_value_set_by_hand(city, learn, api):
    note_id = learn("I live in Zanzibar.")["saved"][0]["note_id"]
    api.delete(f"/agents/helper/notes/{note_id}")

    assert not tables_holding("Zanzibar")
    assert (city(), Contradiction.objects.count()) == ("Oslo", 0)


def test_forgetting_the_field_takes_its_contradiction_along(city, learn, api):
    learn("I live in Lima.")
    api.delete("/agents/helper/profile/fields/city", user="ada")

    assert not Contradiction.objects.exists()


def test_trust_rises_with_confirmation_and_falls_with_feedback(write, say, api):
    assert write("Likes tea")["trust"]["level"] == "medium"
    assert write("Likes tea")["trust"]["level"] == "high"
    (item,) = api.post("/agents/helper/search", user="ada", query="tea").json()["results"]
    for _ in range(2):
        say("Hello", {"role": "assistant", "content": f"Have some tea {item['cite']}"})
        api.post("/agents/helper/feedback", user="ada", thread="t1", rating="down")

    found = api.get(f"/agents/helper/notes/{item['id']}").json()["trust"]
    assert found["level"] == "low"
    assert [reason["code"] for reason in found["reasons"]] == ["source", "confirmed", "rated_down"]


def test_trust_takes_two_queries_for_any_number_of_notes(write, django_assert_num_queries):
    for number in range(5):
        write(f"Fact {number}", user=f"user{number}")
    found = list(Note.objects.all())

    with django_assert_num_queries(2):
        assert len(trust.trust_of(found)) == 5
