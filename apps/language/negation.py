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
_ERASING = re.compile(
    r"\b(?:forg[eo]t|delet|eras|remov|wip[ei]|clear|purg|drop|discard|scrub|get rid"
    r"|vergiss|vergess|lösch|entfern|verge+t|verwijder|wis\b|oubli|supprim|effac|olvid|borr|elimin"
    r"|esque[cç]|apag|exclu|dimentic|cancell|glöm|rader|glem|slet|hapus|lupa|xóa|xoá|quên"
    r"|zapomn|usu[nń]|unut|sil\b|заб[уы]|удал|стир|сотри|видал|تنس|تحذف)|忘|删|刪|清除|削除|消[さし]|ลบ|ลืม|잊|지워|삭제|भूल|انس",
    re.I,
)
_KEEPING = re.compile(
    r"\b(?:remember|mem[oó]r|mémoire|sav(?:e|ing)|stor(?:e|ing)|record|retain|on file|pretend"
    r"|speicher|merk|gedächtnis|guard|gard|record|recuerd|lembr|salv|сохран|помн)|[记記]|保存|覚え",
    re.I,
)
_NOTING = re.compile(
    r"\b(?:keep (?:\w+ )?(?:in|on|for|hold|a note|track of (?:th\w+|it))\b|in mind"
    r"|keep (?:that|this)(?: one)?\b(?! \w+)"
    r"|(?:make|take) (?:a )?note|note (?:that|this|it|down|for)|noted|your notes|jot|pin\b"
    r"|(?:write|put|get) \w+ down|h(?:old|ang) on ?to|(?:you|u) (?:\w+ )?to (?:\w+ )?know|sticks"
    r"|log th|file th|for (?:the )?future|from now|going forward|be aware|into account"
    r"|every (?:chat|conv)|not(?:a|ez|ier\w*)\b|note[sz]? (?:que|bien)|an+[oó]t|ap[uú]nt"
    r"|ten en cuenta|acu[eé]rd|reti?en|souvien|rappel|behalt|denk|onthoud|ricord|segna|tieni|ihåg"
    r"|husk|muist|(?:za)?pamięt|zapisz|hatırla|aklında|kaydet|ingat|catat|nhớ|запомн|запиш|запам"
    r"|profile|presente|em mente|rem[ea][mb]|в виду|учти|учит|تذكر|احفظ|זכור|תזכ)"
    r"|기억|저장|याद|จำ|メモ",
    re.I,
)
_DENIAL_BEHIND = re.compile(r"\b(?:nicht|niet|inte|ikke)\b|ないで", re.I)  # follows its verb
_PROHIBITION = re.compile(r"\b(?:ne|jangan|đừng)\b|[别別勿]|อย่า", re.I)
_DENIAL_REACH = 14  # characters
_PAUSE = re.compile(r"[,;:.!?，。、；：！？\n—]")


def is_negated(text: str) -> bool:
    return bool(_DENIAL.search(text))


def speaks_of_erasing(text: str) -> bool:
    """Whether it has a word for erasing or for keeping, as nearly every request to forget does."""
    is_not_kept = is_negated(text) and re.search(r"\bke(?:ep|pt)", text, re.I)
    return bool(_ERASING.search(text) or _KEEPING.search(text) or is_not_kept)


def speaks_of_keeping(text: str) -> re.Match[str] | None:
    """The first word with which one might ask to have something remembered."""
    found = (it.search(text) for it in (_KEEPING, _NOTING))
    return min(filter(None, found), key=re.Match.start, default=None)


def denies_keeping(phrase: str, verb: re.Match[str]) -> bool:
    """True of "don't save it" and "speicher das nicht", and not of "remember I don't drive"."""
    before, behind = phrase[: verb.start()][-_DENIAL_REACH:], phrase[verb.end() :][:_DENIAL_REACH]
    return is_negated(before) or bool(_PROHIBITION.search(before) or _DENIAL_BEHIND.search(behind))


def denies_erasing(text: str) -> bool:
    """True of "don't delete that", and not of "don't save that" or "forget that I don't drive"."""
    for phrase in _PAUSE.split(text):
        if verb := _ERASING.search(phrase):
            before, behind = phrase[: verb.start()], phrase[verb.start() :]
            if is_negated(before) or _PROHIBITION.search(before) or _DENIAL_BEHIND.search(behind):
                return True
    return False
