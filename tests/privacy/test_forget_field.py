import pytest

from apps.conversations.models import Message
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import services
from apps.schemas.models import FieldValue
from apps.schemas.services import Origin, learn_value, save_schema, update_profile
from tests.support.scan import tables_holding


@pytest.fixture
def fill(system, agent):
    types = {"city": "text", "country": "text", "employer": "text", "languages": "list"}
    save_schema(system, agent, {"fields": [{"name": n, "type": t} for n, t in types.items()]})

    def learn(message, name, value):
        origin = Origin(said_at=message.at, message_id=message.id, quote=message.content)
        learn_value(system, message.subject, name, value, origin)

    return learn


def profile():
    return dict(FieldValue.objects.values_list("name", "value"))


def test_a_field_goes_with_its_history_its_notes_and_its_words(api, talk, learn, fill):
    said = talk("I live in Bergen", "Bergen, good.", "I moved to Oslo. Any tips?", "Oslo! Walk.")
    for message, city in ((said[0], "Bergen"), (said[2], "Oslo")):
        fill(message, "city", city)
        learn(message, f"Lives in {city}", message.content.split(" Any")[0])

    receipt = api.delete("/agents/helper/profile/fields/city", user="ada").json()

    assert tables_holding("Oslo") | tables_holding("Bergen") == set()
    assert receipt["erased"].items() >= {"profile": 1, "profile_history": 2, "notes": 2}.items()
    assert "field.forget" in [entry["event"] for entry in api.get("/audit").json()["results"]]


def test_a_note_takes_the_fields_learned_from_its_words(system, talk, learn, fill):
    (said,) = talk("I live in Oslo and I work at Initech")
    for name, value in (("city", "Oslo"), ("country", "Norway"), ("employer", "Initech")):
        fill(said, name, value)

    services.forget_note(system, learn(said, "Lives in Oslo"))

    assert profile() == {"employer": "Initech"}
    assert tables_holding("Oslo") | tables_holding("Norway") == set()
    assert Message.objects.get().content == "[forgotten] and I work at Initech"


def test_a_list_loses_only_the_forgotten_item(system, talk, learn, fill):
    first, _, second = talk("I speak Basque", "Good.", "I speak Welsh too")
    fill(first, "languages", ["Basque"])
    fill(second, "languages", ["Welsh"])
    services.forget_note(system, learn(first, "Speaks Basque"))
    assert profile() == {"languages": ["Welsh"]}
    assert tables_holding("Basque") == set()


def test_a_value_set_directly_takes_the_note_that_says_just_that(system, ada, fill):
    update_profile(system, ada, values={"city": "Oslo"})
    for text in ("Lives in Oslo", "Has a sister who studies in Oslo"):
        memories.write_note(system, ada, text=text)
    services.forget_field(system, ada, "city")
    assert [note.text for note in Note.objects.all()] == ["Has a sister who studies in Oslo"]


def test_a_thread_takes_what_was_learned_nowhere_else(api, system, talk, learn, fill):
    (kept,) = talk("I work at Initech", thread="other")
    home, _, work = talk("I live in Oslo", "Good.", "Still at Initech, on floor 9")
    for message, name, value in ((kept, "employer", "Initech"), (work, "employer", "Initech")):
        fill(message, name, value)
    fill(home, "city", "Oslo")
    learn(home, "Lives in Oslo")
    note = learn(work, "Works at Initech")
    note.evidence.create(message=kept, quote=kept.content, said_at=kept.at)
    path = f"/agents/helper/threads/{home.thread_id}"
    counts = api.get(f"{path}/erasure-preview").json()["counts"]

    erased = api.delete(path).json()["erased"]

    assert (counts["messages"], counts["notes"]) == (erased["messages"], erased["notes"]) == (3, 1)
    assert tables_holding("Oslo") | tables_holding("floor 9") == set()
    assert profile() == {"employer": "Initech"}
    assert Note.objects.get() == note


def test_a_misspelt_field_or_a_missing_user_is_refused(api, system, ada, fill):
    update_profile(system, ada, values={"city": "Oslo"})
    assert api.delete("/agents/helper/profile/fields/citty", user="ada").status_code == 400
    assert api.delete("/agents/helper/profile/fields/city").status_code == 400
    assert profile() == {"city": "Oslo"}
