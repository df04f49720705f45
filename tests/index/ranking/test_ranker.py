from datetime import UTC, datetime

import pytest

from apps.index import embedding
from apps.index.ranking import query as queries
from apps.index.ranking.packing import Text, shelf_of
from apps.index.ranking.ranker import Style, rank
from apps.index.ranking.signals import Meaning, Signals

AT = datetime(2024, 5, 15, tzinfo=UTC)  # a Wednesday


def ranked(texts, question, style=Style.CONVERSATION, *, semantic=False, **options):
    vectors = embedding.embed_by_sentence([each.text for each in texts]) if semantic else ()
    shelf = shelf_of(texts, *vectors)
    query = queries.for_conversation(queries.parse(question, AT.date()), shelf)
    meaning = Meaning(embedding.embed([query.text])[0], embedding.model()) if semantic else None
    hits = rank(Signals(shelf, query, meaning, shelf["alive"]), style, 10, **options)
    return [texts[hit.id.int] for hit in hits]


@pytest.mark.parametrize(
    ("written", "speaker"),
    [
        ("Katherine", "Katherine"),
        ("katherine", "Katherine"),
        ("Katharine", "Katherine"),
        ("Kath", "Katherine"),
        ("Muhhamed", "Muhammad Khan"),
        ("Khan", "Muhammad Khan"),
    ],
)
def test_a_named_speaker_comes_first_however_spelt(written, speaker):
    names = ["Katherine", "Muhammad Khan", "Zoe"]
    texts = [Text("i play tennis", AT, name, n) for n, name in enumerate(names, 1)]
    assert ranked(texts, f"does {written} play tennis?")[0].speaker == speaker


def test_an_ordinary_word_that_resembles_a_name_stays_a_keyword():
    texts = [Text("the market was busy", AT, "Zoe", 1), Text("it was busy", AT, "Mark", 2)]
    assert ranked(texts, "was the market busy")[0].speaker == "Zoe"


def test_a_brand_that_starts_like_a_name_stays_a_keyword():
    texts = [Text("my Samsung broke", AT, "Sam", 1), Text("my kettle broke", AT, "Sam", 2)]
    assert ranked(texts, "Samsung broke")[0].text == "my Samsung broke"


def test_an_answer_is_found_through_its_question():
    texts = [
        Text("where did you go on holiday?", AT, "Ann", 1),
        Text("Lisbon", AT, "Bob", 1),
        Text("the printer is jammed", AT, "Bob", 2),
    ]
    found = ranked(texts, "Where did Bob go on holiday?", only_relevant=True)
    assert [each.text for each in found] == ["Lisbon", "where did you go on holiday?"]


def test_a_date_in_the_query_picks_among_equals():
    texts = [Text("went hiking", AT.replace(month=month), "Ann", month) for month in (1, 3, 5)]
    assert ranked(texts, "hiking in March 2024")[0].at.month == 3


def test_chinese_texts_are_not_relevant_for_being_chinese():
    texts = [Text("我每天都关注美元汇率", AT), Text("他喜欢在周末爬山", AT)]
    found = ranked(texts, "汇率", Style.STATEMENTS, semantic=True, only_relevant=True)
    assert found == texts[:1]


def test_a_shared_vague_word_is_not_relevance():
    texts = [Text("Likes green tea", AT)]
    question = "I would like a summary of this contract"
    assert ranked(texts, question, Style.STATEMENTS) == texts
    assert ranked(texts, question, Style.STATEMENTS, only_relevant=True) == []


def test_a_stray_foreign_line_among_english_ones_is_found_by_meaning():
    texts = [Text(f"The meeting in room {n} was moved", AT, "Ann", n) for n in range(1, 30)]
    texts.append(Text("Meine Schwester züchtet Bienen und verkauft Honig", AT, "Ann", 30))
    assert ranked(texts, "Who in the family keeps bees?", semantic=True)[0] == texts[-1]


def test_a_topic_carries_over_the_other_speakers_burst():
    lines = ["Ann:I bought a kayak", "Ann:so happy", "Bob:wow", "Bob:no way", "Bob:show me"]
    lines += ["Bob:right now", "Bob:please", "Ann:bright red"]
    texts = [Text(line[4:], AT, line[:3], 1) for line in lines]
    shelf = shelf_of(texts)
    query = queries.for_conversation(queries.parse("Ann's kayak", AT.date()), shelf)
    hits = rank(Signals(shelf, query, None, shelf["alive"]), Style.CONVERSATION, 10, explain=True)
    assert [hit.id.int for hit in hits if "resumes_match" in hit.why] == [7]
