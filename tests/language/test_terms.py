import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.terms import prefixes, term_hash, terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("汇率", "我每天都关注美元汇率的变化"),
        ("猫", "我养了一只猫咪"),
        ("カメラ", "新しいｶﾒﾗを買いました"),
        ("서울", "저는 서울에 살아요"),
        ("กาแฟ", "ฉันชอบดื่มกาแฟมาก"),
        ("CAFE", "the Café downstairs"),
        ("strasse", "Straße"),
        ("istanbul", "İSTANBUL"),
        ("книга", "много книг"),
        ("كتاب", "الكِتَاب"),
        ("किताब", "मेरी किताबें"),
        ("ERR-4012", "got err4012 again"),
        ("err4012", "got ERR-4012."),
        ("4012", "错误ERR_4012出现了"),
        ("dropping calls", "the call dropped"),
        ("buy", "I bought it"),
        ("Anna", "Anna’s dog"),
    ],
)
def test_a_query_meets_the_text(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


def test_a_fraction_or_a_power_is_not_the_number_that_its_digits_spell():
    assert terms("½") == terms("1/2")
    assert not {"12", "11", "112", "105"} & {*terms("½ 1½ 1/2 10⁵")}
    assert terms("m²") == terms("m2")


def test_stop_words_and_their_contractions_are_left_out():
    assert terms("I don't, and she won't; it's what we've had") == []


def test_marks_that_make_another_word_are_kept():
    assert terms("ガス") != terms("カス")


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters()))
def test_any_text_gives_hashable_terms(text):
    found = terms(text)
    assert all(found)
    assert all(0 <= term_hash(term) < 2**32 for term in found + prefixes(found))
