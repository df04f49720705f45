"""What English words can be: their classes, base forms and stems."""

import re
from functools import cache, lru_cache

WORD = re.compile(r"[^\W_]+(?:[-_.@/+'][^\W_]+)*[+#]*")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def either(words: str | frozenset[str]) -> str:
    """A regular expression for any of the words. An underscore stands for a space."""
    choices = words.split() if isinstance(words, str) else words
    longest_first = sorted(choices, key=lambda word: (-len(word), word))
    return "(?:" + "|".join(re.escape(word).replace("_", " ") for word in longest_first) + ")"


@cache
def pattern(expression: str) -> re.Pattern[str]:
    """A case-blind regular expression, compiled once. Never give it a user's text.

    A line break and the indentation after it are ignored, so that a long one can be laid out.
    """
    return re.compile(re.sub(r"\n *", "", expression), re.IGNORECASE)


DETERMINERS = word_set("a an the my our your their his her its some any each every another")
PREPOSITIONS = word_set("""
    about above across after against along around as at before behind below between by during for
    from in inside into like near of off on onto out outside over per since than through to toward
    under until up via with within without""")
AUXILIARIES = word_set("""
    am is are was were be been being do does did have has had can could will would shall should
    may might must""")
PRONOUNS = word_set("""
    i me we us you he him she her it they them this that these those mine ours yours one ones
    myself ourselves something anything everything nothing someone anyone everyone""")
QUESTION_WORDS = word_set("what which who whom whose where when why how whether")
ADVERBS = word_set("""
    also just still really actually currently now only always never usually often mostly mainly
    generally normally typically sometimes rarely seldom much very so too quite pretty rather kinda
    both all already finally recently even ever super def totally absolutely""")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | AUXILIARIES
    | PRONOUNS
    | QUESTION_WORDS
    | ADVERBS
    | word_set("and or but not no if because then there here please yes ok okay more most other")
)
ADVERB = rf"(?:{either(ADVERBS)}|(?!(?:app|rep|supp|comp|multip|fami)ly)[a-z]{{3,}}ly)"
NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six",
    "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip
NUMBER = rf"(?:\d+|{either(frozenset(NUMBER_WORDS))})"
# Common words that the lexicon lacks, or that are capitalised without naming anything.
_NOT_NAMES = (
    FUNCTION_WORDS
    | frozenset(NUMBER_WORDS)
    | word_set("""
    monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday app apps wifi
    online offline lol btw fyi tbh asap omg haha ugh meh several many few twenty thirty hundred""")
)
# Verbs that came in with computers, after the lexicon was compiled.
_NEW_VERBS = word_set(
    "retrain rehome text code reply default format ping cc ssh sync deploy refactor tag blog"
)


@lru_cache(maxsize=8192)
def _classes(word: str) -> dict[str, tuple[str, ...]]:
    import lemminflect  # 30 MB, so only the process that learns pays for it

    found: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    return {"VERB": (word,), **found} if word in _NEW_VERBS else found


def classes(word: str) -> set[str]:
    return set(_classes(word.lower()[:40]))


def lemma(word: str, word_class: str = "VERB") -> str:
    word = word.lower()
    forms = _classes(word[:40]).get(word_class, (word,))
    return word if word in forms else forms[0]


def is_base_verb(word: str) -> bool:
    word = word.lower()
    return word not in FUNCTION_WORDS - {"like"} and "VERB" in classes(word) and lemma(word) == word


def is_third_person(word: str) -> bool:
    return word.lower().endswith("s") and lemma(word) != word.lower()


def is_gerund(word: str) -> bool:
    return word.lower().endswith("ing") and lemma(word) != word.lower()


def is_past(word: str) -> bool:
    word = word.lower()
    if word in {"quit", "put", "set", "cut", "saw", "found", "fell", "felt"}:
        return True
    return lemma(word) != word and not word.endswith(("s", "ing")) and word not in {"am", "are"}


def is_name(word: str) -> bool:
    """Capitalised, or typed in lower case and in no dictionary."""
    word = word.strip(",.;:()\"'")
    if word.lower() in _NOT_NAMES or not word[:1].isalpha():
        return False
    return word != word.lower() or (len(word) > 2 and not classes(word))


def third_person(verb: str) -> str:
    if irregular := {"am": "is", "are": "is", "have": "has", "were": "was"}.get(verb):
        return irregular
    if verb in AUXILIARIES - {"do"} or (is_past(verb) and verb not in {"put", "set", "cut"}):
        return verb
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeio' else 'a'} {noun}"


def words(text: str) -> list[str]:
    return WORD.findall(text)


def stem(word: str) -> str:
    base = lemma(lemma(word.lower().removesuffix("'s"), "NOUN"))
    return base.removesuffix("s") if len(base) > 3 and not classes(base) else base


def stems(text: str) -> frozenset[str]:
    """The content words of a text, in their base forms."""
    return frozenset(stem(word) for word in words(text) if word.lower() not in FUNCTION_WORDS)
