import pytest

from tests.learning.builtin.threads import proposed, said, texts


@pytest.mark.parametrize(
    ("message", "notes"),
    [
        ("based in Inverness. when does it get dark", ["Is based in Inverness."]),
        ("im an optician so skip the basics", ["Is an optician."]),
        ("night nurse here, what can i eat at 3am", ["Is a night nurse."]),
        ("I live in Graz and work at Voltlab", ["Lives in Graz.", "Works at Voltlab."]),
        ("i'm a chemist at Novabio", ["Is a chemist.", "Works at Novabio."]),
        ("which case fits my Pixel 8?", ["Has a Pixel 8 (phone)."]),
        ("I have a dog and a Pixel 8.", ["Has a dog and a Pixel 8."]),
        ("a story for my son Emeka please", ["Their son is Emeka."]),
        ("Tom is my manager", ["Their manager is Tom."]),
        ("we have two kids, need rainy day ideas", ["Has two kids."]),
        ("been learning Korean for 2 yrs", ["Has been learning Korean for 2 years."]),
        ("i dont drive so it must be near a station", ["Does not drive."]),
        ("cant stand olives", ["Cannot stand olives."]),
        ("I prefer quiet hotels and avoid resorts", ["Prefers quiet hotels.", "Avoids resorts."]),
        ("I avoid stairs due to my arthritis", ["Avoids stairs."]),
        ("going forward use 24 hour time", ["Use 24 hour time."]),
        ("could you stop ending with a question?", ["Stop ending with a question."]),
        ("Oxford comma. Always.", ["Prefers Oxford comma."]),
        ("when i say EOD i mean 5pm Lisbon time", ['"EOD" means 5pm Lisbon time.']),
        ("TTV is time to value", ['"TTV" means time to value.']),
        ("the plumber is called Luis. remember that", ["The plumber is called Luis."]),
        ("Recuerda que mi hermana vive en Sevilla.", ["Mi hermana vive en Sevilla."]),
    ],
)
def test_a_message_gives_short_notes_that_stand_alone(message, notes):
    assert texts(message) == notes


@pytest.mark.parametrize(
    ("question", "answer", "note"),
    [
        ("What do you do for a living?", "architect, mostly", "Is an architect, mostly."),
        ("Which city are you in?", "Porto", "Lives in Porto."),
        ("Any allergies I should know about?", "just sesame", "Is allergic to sesame."),
        ("What's your dog's name?", "Pickle", "Their dog's name is Pickle."),
        ("Are you vegetarian?", "yes", "Is vegetarian."),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, answer, note):
    assert texts("hello", question, answer) == [note]


@pytest.mark.parametrize("answer", ["rather not say", "no", "why do you ask?"])
def test_an_evasion_is_no_answer(answer):
    assert texts("hello", "Which city are you in?", answer) == []


def test_a_correction_keeps_the_new_value_only():
    (note,) = proposed("when is standup", "At 9.", "no, standup is at 9:30 not 9")
    assert (note.kind, note.text) == ("correction", "Standup is at 9:30.")


def test_a_relative_date_counts_from_the_message():
    (note,) = proposed("adopted a greyhound yesterday")
    assert note.text == "Adopted a greyhound on 2023-05-23."
    assert note.valid_from.date().isoformat() == "2023-05-23"


def test_a_rule_keeps_its_relative_dates():
    assert texts("always compare with last month") == ["Always compare with last month."]


def test_what_was_asked_for_is_learned_beside_what_was_told():
    assert texts("Remember that I have asthma. I live in Cork.") == [
        "Has asthma.",
        "Lives in Cork.",
    ]


def test_older_messages_are_not_read_again():
    assert texts(said("I live in Cork", is_new=False), "Nice.", "I teach maths") == [
        "Teaches maths."
    ]
