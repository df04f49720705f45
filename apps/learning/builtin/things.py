"""What sort of thing a phrase names: by its nouns, by a well-known maker, or by its meaning."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .lexicon import PREPOSITIONS, either, is_name, pattern, stem, word_set, words
from .phrases import core_value
from .vocabulary import FAMILY, FEELINGS, PETS, WHEN

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors | None]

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
_PASSING = FEELINGS | word_set("""
    question query problem issue bug error idea thought feeling guess point doubt clue hunch request
    favour favor task meeting call appointment interview exam test deadline presentation date party
    flight train bus taxi trip headache migraine cough flu fever hangover time minute hour day week
    morning night moment second list file spreadsheet document doc draft essay email message text
    table column row function array string variable loop query script code csv dataset dataframe
    photo picture screenshot ticket order parcel package delivery balance battery score total count
    number queue inbox weight step signup sale revenue stock lunch dinner breakfast coffee leftover
    look go chance choice option answer reply response output result attempt mistake fault bad brain
    head back eye feet foot life energy motivation patience understanding concern worry confession
    build deploy pipeline wifi internet connection screen homework assignment turn plan""")
# Examples that place a word the lists do not know.
_EXAMPLES = {
    "lasting": """a pet animal; a dog breed; a musical instrument; a household appliance; a power
        tool; an electronic gadget; a vehicle; sports equipment; a piece of furniture; a property;
        a university qualification; a relative; a collection; a small business; a houseplant;
        a kitchen machine; camping gear; a software subscription""",
    "passing": """
        a question; a problem; an appointment; a social event; a pain; an illness; a feeling;
        an idea; a document; a piece of code; a food ingredient; a vegetable; a snack; a
        drink; a chore; a deadline; an error message; a statistic; an amount of money; a
        complaint; a stain; some free time; a sentence; an equation""",
    "place": """the city of Manchester; Lisbon, Portugal; a village in Yorkshire; Denver, Colorado;
        Canada; Osaka; Nairobi; a suburb of Sydney; the countryside; Krakow; a small town; Lyon""",
    "product": """a software tool; GitHub; a note-taking app; a project tracker; a web framework;
        Spotify; a hosting provider; a mobile network; an energy supplier; Figma; night shifts""",
    "role": """
        a profession; a tradesperson; an engineer; a nurse; a teacher; a student; a manager;
        an artist; a scientist; a driver; a shop owner; a parent; a hobbyist; an athlete; a
        beginner; a volunteer; a lawyer; a farmer; a cook; a clerk; a fan""",
    "job": """
        an accountant; a nurse; an electrician; a teacher; a software developer; a student; a
        chef; a manager; a lorry driver; a shop assistant; a lawyer; a designer; an analyst; a
        consultant""",
    "pastime": """
        a keen runner; a gamer; a beginner; a football fan; a bookworm; a homeowner; a night owl;
        a cyclist; a volunteer; a collector; a subscriber; an introvert; a foodie; a hiker""",
    "mood": """
        a mess; an idiot; a nervous wreck; exhausted; a bundle of nerves; so happy; a terrible
        person; a ball of stress; a disappointment; furious; a goner; a puddle of tears""",
}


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
    that which who and or but called named now too here there i we yesterday today last recently
    tomorrow tonight next this left coming due going anymore""")


def maker_sort(phrase: str) -> str:
    found = [(match.start(), sort) for sort, it in _MAKERS.items() if (match := it.search(phrase))]
    return min(found)[1] if found else ""


def noun_sort(phrase: str) -> str:
    return next((sort for sort, nouns in _NOUNS.items() if nouns.fullmatch(phrase)), "")


def sort_of(phrase: str) -> str:
    """Such as "phone" for "a Pixel 8". Empty for a thing of no known sort."""
    return noun_sort(head_noun(phrase)) or maker_sort(" ".join(words(phrase)[:5]))


def with_sort(phrase: str, sort: str) -> str:
    """Adds the word for what a thing is, since that is the word a later question will use."""
    if not sort or _NOUNS[sort].search(phrase):
        return phrase
    name = core_value(phrase) or phrase
    return phrase.replace(name, f"{name} ({sort})", 1)


class Meaning:
    """Judgements by the embedding model. Each has a plain fallback for when there is none."""

    def __init__(self, embed: Embed | None) -> None:
        self._embed = embed
        self._examples: dict[str, Vectors] = {}

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vectors = self._embed([text, *others]) if self._embed and others else None
        if vectors is None:
            return [0.0] * len(others)
        return [float(score) for score in np.asarray(vectors[1:]) @ vectors[0]]

    def _nearer(self, phrase: str, wanted: str, rival: str) -> bool | None:
        vectors = self._embed([phrase]) if self._embed else None
        if self._embed is None or vectors is None:
            return None
        scores = []
        for group in (wanted, rival):
            if group not in self._examples:
                examples = self._embed([" ".join(it.split()) for it in _EXAMPLES[group].split(";")])
                if examples is None:
                    return None
                self._examples[group] = np.asarray(examples)
            scores.append(np.sort(self._examples[group] @ vectors[0])[-2:].mean())
        return bool(scores[0] > scores[1])

    def is_lasting(self, phrase: str) -> bool:
        """Whether one has this for years, like a cello, or for a day, like a question."""
        head = head_noun(phrase)
        named = any(is_name(word) for word in words(phrase)[:4])
        if head in _PASSING and not (head in _LASTING and named) and not maker_sort(head):
            return False
        if head in _LASTING or sort_of(phrase):
            return True
        nearer = self._nearer(" ".join(words(phrase)[:5]), "lasting", "passing")
        return named if nearer is None else nearer

    def is_place(self, name: str) -> bool:
        """Whether one moves house to this, as to Leeds, or moves one's work to it, as to Notion."""
        return self._nearer(name, "place", "product") is not False

    def is_job(self, title: str) -> bool:
        """A new job takes the place of the old one, and a new pastime does not."""
        return self._nearer(f"a {title}", "job", "pastime") is not False

    def is_role(self, phrase: str) -> bool:
        """Whether "I am a ..." says what someone is, and not how they feel about themselves."""
        head = head_noun(phrase)
        if head in FEELINGS:
            return False
        if head in FAMILY | {"one"} or head.endswith(
            ("-year", "er", "or", "ist", "ian", "ant", "ent", "man")
        ):
            return True
        return self._nearer(f"a {head}", "role", "mood") is not False


def is_passing(noun: str) -> bool:
    return noun in _PASSING
