"""Trims phrases, and finds their parts."""

from . import lexicon
from .lexicon import ADVERB, either, pattern

_FILLER_WORDS = either("""
    ok okay oh ah ahh so well um hm hmm ugh lol haha yeah yes yep yup sure right no nope nah oops
    wait sorry please thanks thank_you ta cheers great cool nice never_mind scratch_that
    hi hey hello hiya yo hi_there hey_there hello_there morning good_morning good_afternoon
    good_evening dear_assistant sir madam
    and but also plus then though although because since again anyway anyways on_top_of_that
    besides_that apart_from_that in_addition additionally one_more_thing side_note unrelated
    actually honestly tbh basically personally obviously to_be_clear to_be_honest turns_out
    on_second_thought on_second_thoughts come_to_think_of_it full_disclosure fun_fact
    btw by_the_way fyi just_fyi ps p.s. fwiw for_what_it_is_worth for_context for_reference
    for_the_record so_you_know just_so_you_know heads_up background context correction update
    quick_one quick_question quick_update good_news big_news reminder just_a_reminder
    if_it_helps if_it_matters in_case_it_helps in_case_it_matters as_you_know I_told_you
    I_already_told_you""")
# Says only that something is being told: "I should mention that", "like I said".
_TELLING = r"""
    (?:(?:I )?(?:should|must|ought to|forgot to|meant to|have to)(?: probably| also| have)?
    [ ](?:say|said|mention(?:ed)?|add|admit|explain|point out)(?= that | I | we | my | our |[,:])
    |(?:(?:going forward )?you should|I (?:want|need|would like) you to) know(?: for later)?
    |worth (?:mentioning|saying)
    |(?:like|as) I (?:said|mentioned)(?: before| earlier)?)(?: that)?"""
FILLER = rf"(?:{_TELLING}|{_FILLER_WORDS})"
_NOT_FILLER = r"""
    since (?:\d|\w+ (?:years|months))|quick \w+ from|(?:hi|hello) from|right[- ]hand
    |no (?!(?:I|we|my|our|it|that|the|not?) )"""
_LEAD_IN = pattern(rf"(?:(?!{_NOT_FILLER}){FILLER}(?![\w'-])|[^\w\"'`$£€#@]+)*")
_TRAILER = either("""
    btw fyi fwiw please thanks thank_you cheers lol haha tbh though ok okay by_the_way for_context
    for_the_record for_reference if_that_helps if_that_matters if_it_helps if_it_matters remember
    just_so_you_know even you_know and but so because sadly unfortunately actually obviously""")
_TAIL = pattern(rf"(?:(?<![\w-]){_TRAILER}|[^\w\"'`)%+#\]])$")
_LONGEST_TRAILER = 24
_ADVERBS = pattern(rf"^(?:{ADVERB} )+")
_VERB_PHRASE = pattern(rf"((?:{ADVERB} )*)([\w-]+) ?(.*)")
_BEFORE_VALUE = pattern(r"^(?:(?:now|still|called|named|an?|the) )+")
_AFTER_VALUE = pattern(r"""
    [,(]| (?:now|these days|nowadays|currently|since|for|as|with|and|but|last|next|yesterday|today
    |the day|tomorrow|recently|this|because|which|where|too|instead|from|to|on|in|at|back
    |\w+ \w+ ago)\b""")


def tidy(text: str) -> str:
    """Without the punctuation and the fillers at its end."""
    text = " ".join(text.split())
    while tail := _TAIL.search(text, max(0, len(text) - _LONGEST_TRAILER)):
        text = text[: tail.start()]
    return text


def without_lead_in(text: str) -> str:
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :] if lead_in else text


def without_adverbs(text: str) -> str:
    return _ADVERBS.sub("", text)


def first_word(text: str) -> str:
    return text.split(" ")[0]


def opens_with_name(phrase: str) -> bool:
    return lexicon.is_name(first_word(pattern(r"^(?:an?|the) ").sub("", phrase)))


def core_value(phrase: str) -> str:
    """The name in "the Rotterdam office since May", without what surrounds it."""
    return tidy(_AFTER_VALUE.split(_BEFORE_VALUE.sub("", phrase.strip()), maxsplit=1)[0])


def split_verb(text: str) -> tuple[str, str, str]:
    """The adverbs, the verb and the rest of a phrase such as "still live in Hull"."""
    found = _VERB_PHRASE.match(text)
    return (found[1].lower(), found[2].lower(), found[3]) if found else ("", "", "")


def split_subject(text: str) -> tuple[str, str, str] | None:
    """The subject, the verb and the rest of a clause such as "our fiscal year starts in May"."""
    tokens = text.split()
    for index, token in enumerate(tokens[1:9], start=1):
        word, previous = token.lower(), tokens[index - 1].lower()
        if previous in lexicon.DETERMINERS:
            continue
        if word in {"i", "we", "you", "that", "which", "who", "to"}:
            return None
        following = tokens[index + 1].lower() if index + 1 < len(tokens) else ""
        is_plural = lexicon.lemma(previous, "NOUN") != previous
        agrees = lexicon.is_base_verb(word) if is_plural else lexicon.is_third_person(word)
        is_verb = agrees and following and following not in lexicon.AUXILIARIES | {"of"}
        if is_verb or word in lexicon.AUXILIARIES | {"turned", "always", "never", "only", "now"}:
            return " ".join(tokens[:index]), word, " ".join(tokens[index + 1 :])
    return None
