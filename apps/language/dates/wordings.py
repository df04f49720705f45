"""What dateparser's locale data does not say about a language."""

from typing import NamedTuple


class Wording(NamedTuple):
    """Each is a list of words parted by `|`, except the tenses, which are patterns."""

    last: str = ""
    next: str = ""
    this: str = ""
    on: str = ""  # before a weekday
    within: str = ""  # before a month or a year
    past: str = ""
    future: str = ""


WORDINGS = {
    "en": Wording(
        "last|past|this past",
        "next|this coming",
        "this",
        "on|since|starting|until|by",
        "in|since|until|during|early|late|mid|of|from",
        r"\bdid(?: \w{1,20}){2} "  # with the verb that it governs
        r"|\b(?<!\ba )(?<!\ban )(?<!\bmy )(?<!\bthe )(?<!\bour )"  # "my updated plan" has no verb
        r"(?:\w{2,20}[^e\W]ed|died|was|were|had|did|went|got|ran|built|wrote|made|took|left|met"
        r"|began|bought|lost|came|saw|quit|won|sold|flew|broke|drove|gave|fell|found|spoke|swam"
        r"|rode|ate|paid|sent|spent|told|became|caught|threw|sang|said|born)\b",
        r"\b(?:will|going to|gonna|due|plans?|(?:start|begin|leave|move|end|expire|launch|fly)s?"
        r"|(?:am|is|are|m|re|be|getting|feel|feeling)"
        r"(?: (?:so|very|a bit|\w{2,20}ly|\w{2,20} and))? \w{2,20}(?:ing|ed)"
        r"|is|are|have an?|has an?|(?:ve|have|has) got|upcoming|scheduled|planned"
        r"|(?:need|have|want|hope)s? to)\b|['’]ll\b",
    ),
    "de": Wording(
        "letzte|letzten|letztes|letzter|letztem|vergangene|vergangenen|vorige|vorigen",
        "nächste|nächsten|nächstes|nächster|nächstem|kommende|kommenden",
        "diese|diesen|dieses|diesem|dieser",
        "am|seit|ab",
        "im|seit|ab|bis|anfang|mitte|ende",
        r"\b(?:war|waren|hatte|hatten|seit|(?:an|auf|um|ein"
        r"|aus|ab)?ge(?!gen|hen|ben)\w{3,}(?:t|en))\b",
        r"\b(?:werde|wird|werden|ab|fange|beginnt?|beginne|fliege|ziehe)\b",
    ),
    "fr": Wording(
        "dernier|dernière|passé|passée",
        "prochain|prochaine",
        "ce",
        "depuis|dès",
        "en|depuis|début|fin",
        r"\bdepuis\b",
        r"\bdès\b",
    ),
    "es": Wording(
        "pasado|pasada",
        "próximo|próxima|que viene",
        "este",
        "el",
        "en|desde|hasta",
        r"\b(?:\w{2,}(?<!r)(?<!qu)(?<!caf)[éó]|corrí|volví|fui|fue|tuve|hice|estuve|desde)\b",
        r"\b(?:voy a|vamos a|empiezo|tengo|\w{2,}r[éá])\b",
    ),
    "pt": Wording(
        "passado|passada|último|última",
        "próximo|próxima|que vem",
        "neste|nesta",
        "no|na",
        "em|desde|até",
        r"\b(?:\w{3,}(?<!r)(?:ei|ou)|fui|foi|tive|fiz|corri|desde)\b",
        r"\b(?:vou|vamos|vai|começo)\b",
    ),
    "it": Wording("scorso|scorsa", "prossimo|prossima", "questo|questa", "", "a|da|nel|dal"),
    "nl": Wording(
        "vorige|vorig|afgelopen", "volgende|volgend|komende|aanstaande", "dit", "", "in|sinds"
    ),
    "pl": Wording(
        "zeszły|zeszłą|zeszłym|ostatni|ostatnią", "przyszły|przyszłą|przyszłym", within="w|od"
    ),
    "ru": Wording(
        "прошлый|прошлую|прошлое|прошлом|прошлой|прошлого",
        "следующий|следующую|следующее|следующем|следующей|следующего",
        "этот|эту",
        "в|во",
        "в|с|до",
        r"\b\w{2,}[аеиыя]л(?:а|и|ся|ась|ись)?\b",
        r"\b(?:буду|будет|будем|начинаю|еду|лечу)\b",
    ),
    "uk": Wording("минулого|минулої|минулу|минулий", "наступного|наступної|наступну|наступний"),
    "cs": Wording("minulý|minulou|minulé", "příští", within="v|od"),
    "tr": Wording("geçen|geçtiğimiz", "gelecek|önümüzdeki", "bu"),
    "sv": Wording("förra", "nästa", within="i|sedan"),
    "da": Wording("sidste", "næste", within="i|siden"),
    "nb": Wording("forrige", "neste", within="i|siden"),
    "fi": Wording("viime", "ensi"),
    "ro": Wording("trecută|trecut", "viitoare|viitor"),
    "el": Wording("περασμένη|περασμένο", "επόμενη|επόμενο"),
    "id": Wording("lalu", "depan"),
    "vi": Wording(),
    "ar": Wording("الماضي|الماضية", "القادم|القادمة|المقبل"),
    "he": Wording("שעבר|האחרון", "הבא|הקרוב"),
    "hi": Wording("पिछले|पिछली", "अगले|अगली"),
    "th": Wording("ที่แล้ว", "หน้า"),
    "ja": Wording("この前の", "次の|今度の"),
    "ko": Wording("지난", "다음|오는"),
    "zh": Wording(past="了|过"),
    "zh-Hant": Wording(past="了|過"),
}
# Languages that a text is searched in because of its script. The others, because of its words.
BY_SCRIPT = {
    "[\u0590-\u05ff]": ("he",),
    "[\u0600-\u06ff]": ("ar",),
    "[\u0900-\u097f]": ("hi",),
    "[\u0e00-\u0e7f]": ("th",),
    "[\u3040-\u9fff]": ("zh", "zh-Hant", "ja"),
    "[\uac00-\ud7af]": ("ko",),
}
# By how many days they are from today.
MORE_DAYS = {
    "en": {
        "last night": -1,
        "tonight": 0,
        "this morning": 0,
        "this afternoon": 0,
        "this evening": 0,
    },
    "es": {"anoche": -1, "pasado mañana": 2, "esta mañana": 0, "esta noche": 0},
    "fr": {"ce matin": 0, "ce soir": 0},
    "it": {"dopodomani": 2, "stamattina": 0, "stasera": 0},
    "pt": {"depois de amanhã": 2},
    "pl": {"przedwczoraj": -2, "pojutrze": 2},
    "ru": {"неделю назад": -7, "через неделю": 7},
    "ar": {"غدا": 1, "غداً": 1, "امس": -1, "البارحة": -1},
    "ja": {"きのう": -1, "おととい": -2, "あした": 1, "昨夜": -1},
    "ko": {"그저께": -2, "모레": 2},
    "zh": {"昨晚": -1, "今晚": 0},
}
MORE_UNITS = {
    "en": {"wks": "week", "mths": "month", "yrs": "year"},
    "hi": {"हफ्ते": "week", "महीने": "month"},
    "pl": {"tygodnia": "week"},
}
WEEKENDS = "weekend|week-end|wochenende|fin de semana|fim de semana|fine settimana|주말"
ENGLISH_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "few": 3}
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
# In the locale data, and more often something else.
NOT_DATES = {"till date", "huom", "setahun", "sebulan", "seminggu", "sehari", "geçen gün", "يومين"}
# Flattened text around a word that shows its other sense. The word itself is written `_`.
OTHER_SENSES = {
    "morgen": r"\b(?:guten|goede|heute|gestern|am|jeden|den|diesen|elke|de|fruhen|nachsten) _",
    "manana": r"\b(?:la|cada|una|media) _",
    "hier": r"^(?!.*(?:\b(?:je|suis|nous|il|elle|est|le|la|mon|depuis|soir|matin)\b|\b[jdl]'))"
    r"|\b(?:ich|ist|und|wir|ik|het|een|niet|nicht)\b",
    "today": r"\busa _",
    "前天": r"[以之目]_|_天",
    "后天": r"[以之然最]_|_[性天]",
    "去年": r"[过過失]_",
    "오늘": r"_날",
}
