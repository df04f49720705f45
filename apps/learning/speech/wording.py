"""What every kind of request shares."""

import re

from apps.language.sentences import sentence_spans

OPENER = (
    r"(?:(?:please|pls|plz|kindly|just|and|also|now|so|oh|ok|okay|hey|hi|actually|btw|but|then|yes|"
    r"on second thoughts?|wait|hm+|sorry|oops|no|nope|ugh|um+|ah+|well|anyway|maybe|best|"
    r"never ?mind|nvm|do me a favou?r and|feel free to|"
    r"thanks|right|(?:can|could|would|will) (?:you|u)|(?:i|i['’]?d|i would) (?:want|need|like) "
    r"you to|go ahead and|you (?:can|should|must)|make sure (?:to|you))[ ,]{1,3}){0,5}+"
)
CLAUSE_START = r"(?:^|[,;:(—–] ?| - | (?=please |pls |and |so |but ))"
MEMORY = r"(?:your |the |my )?(?:memory|memories|records|notes|profile)"
NEGATION = re.compile(r"\b(?:don['’]?t|do not|never|not|ever)\W*$|\b(?:not|never) to\b", re.I)


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
