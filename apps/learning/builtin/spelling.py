"""Chat spelling written out in full, so that the grammar rules meet one form of each word."""

import re

from .lexicon import either, pattern

_SHORT_FORMS = {
    "i": "I", "im": "I am", "ive": "I have", "i'd": "I would", "i'll": "I will",
    "weve": "we have", "we're": "we are", "we'd": "we would", "we'll": "we will",
    "youre": "you are", "youve": "you have", "you'd": "you would",
    "theyre": "they are", "theyll": "they will", "youll": "you will", "itd": "it would",
    "it's": "it is", "thats": "that is", "whats": "what is",
    "wheres": "where is", "hows": "how is", "whos": "who is", "theres": "there is",
    "heres": "here is", "hes": "he is", "shes": "she is", "lets": "let us",
    "dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not",
    "arent": "are not", "wasnt": "was not", "werent": "were not", "havent": "have not",
    "hasnt": "has not", "cant": "can not", "cannot": "can not", "couldnt": "could not",
    "wont": "will not", "wouldnt": "would not", "shouldnt": "should not",
    "u": "you", "ur": "your", "pls": "please", "plz": "please", "bc": "because",
    "cos": "because", "cuz": "because", "coz": "because", "tho": "though", "w/": "with",
    "w/o": "without", "rn": "right now", "atm": "at the moment", "tmrw": "tomorrow",
    "tmr": "tomorrow", "yday": "yesterday", "yr": "year", "yrs": "years", "fav": "favourite",
    "fave": "favourite", "gf": "girlfriend", "bf": "boyfriend", "hubby": "husband",
    "bday": "birthday", "gonna": "going to", "wanna": "want to", "abt": "about",
    "idk": "I do not know", "dunno": "I do not know", "nvm": "never mind", "thx": "thanks",
    "rmbr": "remember", "rember": "remember", "remeber": "remember", "alot": "a lot",
}  # fmt: skip
_TOKEN = pattern(r"(?<![\w@./'-])(?:w/o?(?=\s)|[a-z]+(?:'[a-z]{1,2})?(?![\w@/'-]|\.\w))")
_PREDICATE = either(
    """
    a an the my our not called named now in on at from been just all for spelled spelt allergic
    gone still fine working"""
)
# Forms that are also ordinary words, and what must follow for them to be contractions.
_AMBIGUOUS = {
    "id": ("I would", pattern(r" (?:rather|like|prefer|love|appreciate|say|much|really)\b")),
    "ill": ("I will", pattern(r" (?:be|need|have|do|try|take|get|ask|send|paste|play)\b")),
    "its": ("it is", pattern(r"(?! own\b)")),
    "names": ("name is", pattern(r" (?!of|for|are|in|and|that|to)\w")),
}
_PREDICATE_AHEAD = pattern(rf" (?:{_PREDICATE}|\d+)\b")


def _spell_out(token: re.Match[str]) -> str:
    word, text, end = token[0].lower(), token.string, token.end()
    before = text[max(0, token.start() - 4) : token.start()].lower()
    if len(word) > 1 and token[0].isupper() and not text.isupper():
        return token[0]  # an abbreviation, such as ATM or ID
    if full := _SHORT_FORMS.get(word) or _SHORT_FORMS.get(word.replace("'", "")):
        return full
    if word in _AMBIGUOUS and (word != "names" or before in {"", "my ", " my "}):
        full, follower = _AMBIGUOUS[word]
        return full if follower.match(text, end) else token[0]
    if word == "were" and (not before or before.endswith((", ", "so ", "btw ", "fyi "))):
        return token[0] if pattern(r" (?:you|there|they|the|I)\b").match(text, end) else "we are"
    if word.endswith("'s") and (word == "name's" or _PREDICATE_AHEAD.match(text, end)):
        return token[0][:-2] + " is"
    return token[0]


def spell_out(text: str) -> tuple[str, list[int]]:
    """The text in full, and for each of its characters (and its end) the original offset."""
    text = text.replace("’", "'").replace("“", '"').replace("”", '"').replace("‘", "'")
    parts: list[str] = []
    origins: list[int] = []
    position = 0
    for token in _TOKEN.finditer(text):
        full = _spell_out(token)
        if full != token[0]:
            parts += [text[position : token.start()], full]
            origins += [*range(position, token.start()), *[token.start()] * len(full)]
            position = token.end()
    origins += range(position, len(text) + 1)
    return "".join([*parts, text[position:]]), origins
