"""Text made plain for matching word lists, letter for letter, so that offsets still hold."""

import unicodedata
from itertools import chain

# A letter of a script that puts spaces between words and no particles on them, once flattened.
SPACED_LETTER = r"[a-z\u00df-\u052f]"
# Any place but the inside of a word.
EDGE = r"(?<![a-z\u00df-\u097f](?=[a-z\u00df-\u05ff\u0621-\u0963]))"
_DIGITS = {
    code: str(unicodedata.decimal(chr(code)))
    for code in chain(range(0x660, 0xE5A), range(0xFF10, 0xFF1A))
    if chr(code).isdecimal()
}
_PLAIN = {
    code: unicodedata.normalize("NFKD", chr(code))[0]
    for code in chain(range(0xA0, 0x460), range(0x1E00, 0x1F00), range(0xFF01, 0xFF5F))
} | str.maketrans("łŁıđĐøØςΣ’ʼ\u202f\u3000", "lliddooσσ''  ")
_PLAIN |= _DIGITS


def flattened(text: str) -> str:
    """In lower case, without accents, and with ASCII for other digits and for wide characters."""
    return (text if text.isascii() else text.translate(_PLAIN)).lower()
