"""The one notion of negation: whether a text holds a word that denies."""

import re

_DENIAL = re.compile(
    r"n['’]t\b|\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without"
    r"|(?:do|does|did|is|are|was|were|ca|wo|have|has)nt"
    r"|nicht|kein\w*|nie|niet|geen|nooit|pas|jamais|non|não|nunca|ni|değil|yok|не|нет|никогда"
    r"|nao|nem|inte|ikke|aldrig|tidak|bukan|không|δεν|ні|немає|לא|אין"
    r"|لا|ليس|नहीं|안|못)\b|[不没沒]|ない|ません|않|없|ไม่",
    re.I,
)


def is_negated(text: str) -> bool:
    return bool(_DENIAL.search(text))
