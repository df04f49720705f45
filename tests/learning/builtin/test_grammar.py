import pytest

from apps.learning.claims import claim_of
from apps.learning.proposals import Forget
from tests.learning.builtin.threads import known, lessons, proposed, said, texts


@pytest.mark.parametrize(
    ("message", "notes"),
    [
        ("Ola (my wife) is vegan", ["Their wife Ola is vegan."]),
        ("docs for Quill, the parser I wrote", ["Their parser is called Quill."]),
        ("as someone who keeps bees, what should I plant?", ["Keeps bees."]),
        ("forgot to mention I hate running", ["Hates running."]),
        ("nine years we've been living in Ghent", ["Has been living in Ghent for nine years."]),
        ("I am engineer", ["Is an engineer."]),
        ("my surname isn't Smith, it's Smyth", ["Their surname is Smyth."]),
        ("the boiler in my flat is a Vaillant", ["Their boiler is a Vaillant."]),
        ("tables work best for me", ["Tables work best for them."]),
        ("it'd be great if you always cited sources", ["Always cite sources."]),
        ("always use metric, pints confuse me", ["Always use metric."]),
        ("i'm living in tromso these days", ["Lives in Tromso now."]),
        ("add to your notes: the meter is in the shed", ["The meter is in the shed."]),
        ("remember that I'm Sikh", ["Is Sikh."]),
    ],
)
def test_a_fact_is_read_whatever_its_word_order(message, notes):
    assert texts(message)[:1] == notes


@pytest.mark.parametrize(
    "message",
    [
        "I run the script and it crashes",
        "I love the new layout",
        "I have loads of plants to water",
        "I'm really into doing this",
        "merci means thanks right",
        "you can always rely on me",
    ],
)
def test_talk_about_the_matter_at_hand_is_left(message):
    assert texts(message) == []


@pytest.mark.parametrize(
    ("question", "answer", "note"),
    [
        ("What do you use for backups?", "restic", "Uses restic for backups."),
        ("What are you studying?", "marine biology", "Is studying marine biology."),
        (
            "What is a lapser?",
            "a donor who has not given",
            '"lapser" means a donor who has not given.',
        ),
    ],
)
def test_an_answer_is_completed_by_its_question(question, answer, note):
    assert texts("help me", question, answer) == [note]


@pytest.mark.parametrize(
    ("casting", "learns"),
    [
        ("You are a helpful tutor.", True),
        ("Act as my writing coach.", True),
        ("You are a pirate.", False),
        ("Act as a teacher so I can rehearse parents' evening.", False),
    ],
)
def test_only_a_part_in_a_game_stops_learning(casting, learns):
    assert bool(texts(casting, "Very well.", "I live in Derby")) is learns


def test_the_person_addressed_is_no_part_of_a_note():
    guest = said("hello", by_owner=False, name="Ann")
    assert texts(guest, said("I love jazz, Ann!")) == ["Loves jazz."]


def test_a_town_and_a_country_both_hold_until_a_move():
    town, country = *known("I live in Oslo"), *known("I live in Norway")
    (wider,) = proposed("I live in Norway", notes=(town,))
    (other_town,) = proposed("I live in Bergen", notes=(town, country))
    (move,) = proposed("I moved to Spain", notes=(town, country))

    assert (wider.exclusive, wider.replaces, wider.conflicts_with) == (False, (), ())
    assert (other_town.exclusive, other_town.replaces) == (False, (town.id,))
    assert move.exclusive


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [("Oslo", "Norway", False), ("Denver", "Colorado", False), ("Norway", "South Korea", True)],
)
def test_only_places_of_one_extent_clash(one, other, clash):
    assert claim_of(f"Lives in {one}").clashes_with(claim_of(f"Lives in {other}")) is clash


def test_a_wish_for_privacy_forgets_and_a_lapse_of_memory_does_not():
    (home,) = known("I live in Bern")
    (request,) = proposed("don't store where I live, that's private", notes=(home,))
    assert isinstance(request, Forget)
    assert request.note_ids == (home.id,)
    assert proposed("don't remember where I parked", notes=(home,)) == ()


def test_a_changed_fact_is_no_fix():
    assert lessons("My bank is Monzo.", "Thank you.", "oops, my bank is Starling now") == ()
