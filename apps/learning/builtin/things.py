"""What sort of thing a phrase names: by its nouns or by a well-known maker."""

from .lexicon import PREPOSITIONS, either, is_name, pattern, stem, word_set, words
from .phrases import core_value
from .vocabulary import FAMILY, FEELINGS, PETS, WHEN

# Things a person mostly has one of at a time: the nouns for each, then its makers.
_SORTS = {
    "phone": ("phone smartphone mobile", "iphone pixel galaxy oneplus xiaomi motorola fairphone"),
    "laptop": (
        "laptop notebook",
        "macbook thinkpad chromebook xps zenbook ideapad elitebook latitude inspiron surface",
    ),
    "computer": ("computer desktop pc", "imac mac"),
    "tablet": ("tablet", "ipad"),
    "car": (
        "car van truck suv hatchback pickup ev vehicle",
        """toyota honda ford volkswagen vw skoda audi bmw mercedes volvo tesla nissan mazda subaru
        hyundai kia renault peugeot citroen fiat vauxhall opel dacia chevy chevrolet jeep lexus
        porsche polestar suzuki mitsubishi prius corolla civic""",
    ),
    "camera": ("camera", "nikon canon fujifilm fuji leica lumix"),
    "watch": ("watch smartwatch", "garmin fitbit"),
    "console": ("console", "playstation ps4 ps5 xbox nintendo"),
    "editor": (
        "editor ide",
        "vim neovim nvim emacs vscode vs_code sublime intellij pycharm webstorm helix zed xcode",
    ),
    "browser": ("browser", "chrome firefox safari vivaldi"),
    "operating system": (
        "os distro operating_system",
        "windows macos linux ubuntu debian fedora arch nixos android ios",
    ),
    "shell": ("shell", "bash zsh powershell"),
    "database": ("database db", "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb"),
    "package manager": ("package_manager", "npm pnpm yarn pip poetry uv conda"),
    "cloud": ("cloud", "aws gcp azure"),
    "bank": ("bank", "monzo revolut starling barclays hsbc natwest lloyds santander"),
}
_NOUNS = {sort: pattern(rf"\b{either(nouns)}s?\b") for sort, (nouns, _) in _SORTS.items()}
_MAKERS = {sort: pattern(rf"\b{either(makers)}\b") for sort, (_, makers) in _SORTS.items()}
DEVICES = word_set("phone laptop computer tablet car camera watch console")

_LASTING = (
    FAMILY
    | PETS
    | word_set("""
    house flat apartment home condo cottage cabin garden allotment yard balcony garage farm shop
    business company bike bicycle ebike e-bike motorbike motorcycle scooter boat kayak caravan
    camper campervan printer router server nas monitor tv speaker headphone oven stove hob microwave
    fryer cooker dishwasher machine boiler pump panel guitar piano violin cello drum degree phd
    master mba diploma licence license certification passport citizenship visa mortgage pension
    subscription membership account plan blog podcast channel website newsletter background
    experience employee staff skin hair aid wheelchair job""")
)
# What someone handles in a task. "I run the script" tells of a step, and not of a habit.
WORK_AT_HAND = word_set("""
    list file spreadsheet document doc draft email message text table column row function array
    string variable loop query script code csv dataset dataframe command button
    request test build""")
_PASSING = (
    FEELINGS
    | WORK_AT_HAND
    | word_set("""
    question problem issue bug error idea thought feeling guess point doubt clue hunch
    favour favor task meeting call appointment interview exam deadline presentation date party
    flight train bus taxi trip headache migraine cough flu fever hangover time minute hour day week
    morning night moment second essay
    photo picture screenshot ticket order parcel package delivery balance battery score total count
    number queue inbox weight step signup sale revenue stock lunch dinner breakfast coffee leftover
    look go chance choice option answer reply response output result attempt mistake fault bad brain
    head back eye feet foot life energy motivation patience understanding concern worry confession
    deploy pipeline wifi internet connection screen homework assignment turn plan""")
)


def head_noun(phrase: str) -> str:
    """The noun that a phrase is about: its last word before any preposition or relative clause."""
    head = ""
    for word in words(WHEN.sub(",", phrase).split(",")[0]):
        lower = word.lower()
        if head and (lower in PREPOSITIONS or lower in _AFTER_NOUN):
            break
        head = word
    return stem(head)


_AFTER_NOUN = word_set("""
    that which who and or but called named now too here there i we you they yesterday today last
    recently tomorrow tonight next this left coming due going anymore""")


def maker_sort(phrase: str) -> str:
    found = [(match.start(), sort) for sort, it in _MAKERS.items() if (match := it.search(phrase))]
    return min(found)[1] if found else ""


def noun_sort(phrase: str) -> str:
    return next((sort for sort, nouns in _NOUNS.items() if nouns.fullmatch(phrase)), "")


def sort_of(phrase: str) -> str:
    """Such as "phone" for "a Pixel 8". Empty for a thing of no known sort."""
    return noun_sort(head_noun(phrase)) or maker_sort(" ".join(words(phrase.split(" and ")[0])[:5]))


def with_sort(phrase: str, sort: str) -> str:
    """Adds the word for what a thing is, since that is the word a later question will use."""
    if not sort or _NOUNS[sort].search(phrase):
        return phrase
    name = core_value(phrase) or phrase
    return phrase.replace(name, f"{name} ({sort})", 1)


def is_passing(noun: str) -> bool:
    return noun in _PASSING


def lasts(phrase: str) -> bool | None:
    """Whether one has this for years, like a cello, or for a day. None for an unknown noun."""
    head = head_noun(phrase)
    if head in _PASSING and not (head in _LASTING and has_name(phrase)) and not maker_sort(head):
        return False
    return True if head in _LASTING or sort_of(phrase) else None


def has_name(phrase: str) -> bool:
    return any(map(is_name, words(phrase)[:4]))
