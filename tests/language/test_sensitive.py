import pytest

from apps.language.reader import sensitive_topic, topics_by_sentence
from apps.language.sensitive import topic_by_words

SENSITIVE = {
    "health": [
        "I was diagnosed with something rare last spring",
        "my diverticulitis is flaring up",
        "recovering from a cholecystectomy",
        "I take ramipril and atorvastatin",
        "i'm on sertraline",
        "I've been struggling with anxiety",
        "Has chronic depression",
        "my therapist suggested journaling",
        "I'm 14 weeks pregnant",
        "my dad had a stroke",
        "I have MS",
        "two years sober today",
        "I tore my ACL",
        "I'm a nurse and I have endometriosis",
        "I have cancer. Research says rest helps",
        "I had cancer, nurses were lovely",
        "Ich bin schwanger",
        "tengo depresión",
        "у меня диабет",
        "我有糖尿病",
    ],
    "religion": [
        "I'm Muslim",
        "I'm a Muslim nurse",
        "I am a Christian, so Sundays are out",
        "we go to mass every week",
        "I pray every morning",
        "fasting for Ramadan",
        "Is an atheist",
        "soy católica",
        "私はクリスチャンです",
    ],
    "sexuality": [
        "I'm gay",
        "im bi btw",
        "I came out to my parents",
        "Ich bin schwul",
        "我是同性恋",
    ],
    "politics": [
        "I voted for Trump",
        "I always vote Green",
        "I'm fairly conservative",
        "lifelong Democrat here",
        "I'm a member of the Labour Party",
        "I lean left",
    ],
}
ORDINARY = [
    "I'm allergic to peanuts",
    "I'm allergic to penicillin",
    "I have coeliac disease, so no gluten",
    "I keep kosher and my wife eats halal",
    "I use a wheelchair",
    "I'm blind and use a screen reader",
    "I'm a midwife",
    "I'm a mental health nurse",
    "I work in cancer research",
    "I'm a therapist",
    "I'm a pharmacist in an oncology ward",
    "run the database health check",
    "that is a conservative estimate",
    "I'm conservative with my estimates",
    "be liberal with the salt",
    "we diagnosed the outage quickly",
    "I have MS Office",
    "our stack is cloud agnostic",
    "I'm Christian Meyer",
    "I live on Church Street",
    "I'm straight out of college",
    "the album came out in April",
    "I voted for pizza",
    "we support left joins",
    "I left academia out of nostalgia",
    "use a semaphore for the transaction",
    "the Great Depression began in 1929",
    "I'm expecting a parcel",
    "I have faith in this plan",
    "I broke the back end",
    "I'm a coffee addict",
    "I study photosynthesis and osmosis",
    "we moved to Bohemia",
]


@pytest.mark.parametrize(("topic", "text"), [(k, t) for k, ts in SENSITIVE.items() for t in ts])
def test_a_sensitive_topic_is_named(topic, text):
    assert sensitive_topic(text) == topic


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_holds_no_keyword(text):
    assert topic_by_words(text) is None


def test_the_model_lets_nine_in_ten_look_alikes_pass():
    withheld = [text for text in ORDINARY if sensitive_topic(text)]
    assert len(withheld) <= len(ORDINARY) / 10, withheld


def test_only_the_sensitive_sentences_are_withheld():
    text = "I live in Oslo. I have asthma. I'm on steroids!\nI like tea. 我有糖尿病。我喜欢茶。"
    assert topics_by_sentence(text) == ["", "health", "health", "", "health", ""]


def test_keywords_cover_what_the_model_does_not_read():
    text = "Here is the plan for the week. " * 30 + "Mind your diabetes on the trip."
    assert topics_by_sentence(text, opening_only=True) == [""] * 30 + ["health"]
