"""What a run of text says, given how it looks. Every format with styled text reads it here."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

TICKED, UNTICKED = "☑", "☐"
RAISED = dict(zip("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", strict=True))
LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
# Raised by custom, with the same meaning on the line.
ORDINAL = re.compile("st|nd|rd|th|e|er|re|ère|ème|nde")

# These fonts draw other signs in the places of letters.
_SYMBOL_FROM_0X20 = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_FROM_0XA0 = (
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
    "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
SYMBOL_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_FROM_0X20, 0x20)) | dict(enumerate(_SYMBOL_FROM_0XA0, 0xA0)),
    "wingdings": {
        **dict(zip(b'"()*+CDJKL', "✂☎✆✉✉👍👎☺😐☹", strict=True)),
        **dict(zip(b"lmnopqrsuvwx", "●○■☐☐☐☐◆◆❖◆☒", strict=True)),
        **dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿·•▪○", 0x80)),
        **dict(zip(b"\xa4\xa7\xa8\xab\xd8\xfb\xfc\xfd\xfe", "◉▪☐★➢✗✓☒☑", strict=True)),
        **dict(enumerate("←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕", 0xDF)),
    },
    "wingdings2": dict(zip(b"OPQRSTU*\x97\x98\x99\xa3", "✗✓☒☑☒☒☒☐•●○☐", strict=True)),
    "wingdings3": dict(zip(b'!"#$fghipqtu', "←→↑↓←→↑↓▲▼◀▶", strict=True)),
    "webdings": dict(zip(b"acnr", "✓☐●✗", strict=True)),
}
_FONT_NAME = re.compile(r"(?:[a-z]{6}\+)?(symbol|wingdings[23]?|webdings)(?:mt)?(?:[-,].*)?")
# Word keeps a symbol font's characters in this private range.
PRIVATE = re.compile("[\uf020-\uf0ff]")


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False
    shift: int = 0  # above zero if raised, below if lowered
    font: str = ""


PLAIN = Look()
Run = tuple[str, Look]


def shown(runs: Iterable[Run]) -> str:
    """Hidden and struck-out text is left out, and raised text stays apart from the line's own."""
    seen = [(text, look) for text, look in runs if text and not (look.hidden or look.struck)]
    return "".join(
        shifted("".join(in_font(text, look.font) for text, look in group), shift)
        for shift, group in groupby(seen, lambda run: run[1].shift)
    )


def shifted(text: str, shift: int) -> str:
    """10⁵ and H₂O where Unicode has the forms, and else x^n or V_(max)."""
    core = text.strip()
    if not (shift and any(char.isalnum() or char in RAISED for char in core)):
        return text
    if (shift > 0 and ORDINAL.fullmatch(core)) or (core[0], core[-1]) == ("[", "]"):
        return text
    forms, sign = (RAISED, "^") if shift > 0 else (LOWERED, "_")
    if all(char in forms or char in ", *†‡" for char in core):
        return "".join(forms.get(char, char) for char in text)
    return text.replace(core, sign + core if len(core) == 1 else f"{sign}({core})")


def in_font(text: str, font: str) -> str:
    if not font:
        return text
    if found := _FONT_NAME.fullmatch(font.lower().replace(" ", "").strip("'\"")):
        return "".join(_sign(char, SYMBOL_FONTS[found[1]]) for char in text)
    return text


def is_symbol_font(font: str) -> bool:
    return in_font("a", font) != "a"


def _sign(char: str, signs: dict[int, str]) -> str:
    if PRIVATE.match(char):
        char = chr(ord(char) - 0xF000)
    elif char.isspace() or ord(char) > 0xFF:
        return char
    return signs.get(ord(char), " " if char == " " else "\ufffd")


def box(is_ticked: bool) -> str:
    return TICKED if is_ticked else UNTICKED
