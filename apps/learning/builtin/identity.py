"""Clauses that say what the user is: "I am ..."."""

from dataclasses import replace

from apps.language.sensitive import sensitive_topic

from . import lexicon, things
from .findings import Finding, fact, preference, statement, with_capitals
from .lexicon import ADVERB, NUMBER, either, pattern, word_set
from .meaning import Meaning
from .phrases import core_value, first_word, opens_with_name, without_adverbs
from .vocabulary import DIETS, FAMILY, FEELINGS, POINTING, TRAIT_PHRASES, TRAITS, WHEN

_HEDGE = pattern(r"(?:probably|possibly|practically|basically|literally) ")
_FIGURE_OF_SPEECH = pattern(r"""
    an? (?:\w+ )?(?:bit|little|tad|lot|touch|few|couple|bundle|ball)\b|such\b
    |the (?:worst|best|kind of(?! person)|one(?! who \w+s )|only one|same)\b""")
_TASTE = pattern(rf"""
    (?:not )?(?:{ADVERB} |that |more )*(?:(?:much of )?an? (?:\w+ )?(?:fan of|sucker for)|into
    |of an?(?= \w+ (?:person|\w+er)\b)|(?:keen|big) on|(?:fond|afraid|scared|terrified) of
    |(?:un)?interested in
    |passionate about|(?:obsessed|(?:un)?comfortable) with|against|unable to (?=eat|drink)
    |(?:partial|averse|opposed|sensitive|committed|prone) to) ?(.+)""")
_SKILL = pattern(r"(?:brand )?(?:new to|experienced (?:in|with)|proficient in|good at) (.+)")
_ROLE = pattern(r"(?:an?|the|head of|director of|vp of|senior|lead|chief) ")
_OFFICE = pattern(r"\w+(?:er|or|ary|ent|ant|ain|air|ist|ian)|nurse|chef")
_RESIDENT = pattern(r"an? (?:resident of (.+)|((?-i:[A-Z])[\w ]+) (?:resident|local))$")
_AGE = pattern(
    r"(\d\d?)(?: ?(?:years old|yo|y/o|[mf]))?(?:$|,| and| now| (?:yester|to)day| last|( with .*))"
)
_HEIGHT = pattern(rf"\d ?(?:'|ft|foot)|\d+ ?cm\b|{NUMBER} foot")
_ATTACHED = pattern(r",? (at|for|with|(?:based |living )?in|from) (?=\S)")
_ADDRESS = pattern(r"""
    (?:you can |just |always |(?:most |my )?(?:everyone|people|friends)\s
    |I (?:would )?(?:rather|prefer) (?:it if |that )?(?:you )?)?
    (?:call(?:s|ed)? me|address me as|(?:I )?go by|(?:to be|be|being) called)
    (?! (?:an?|at|on|back|when|if|later|tomorrow|crazy|old)\b) (\w.{0,30})""")
_TIME_ZONE = pattern(r"\b(?:time ?zone|time|[a-z]{1,2}[sde]t|utc\S*|gmt\S*)$")
_MEMBERSHIP = pattern(
    rf"(?<=\w )\b{either('plan tier team shift shifts diet contract tariff visa scheme version')}\b"
)
_SETTLED = pattern(r" (?:now$|these days|since |as an? |for \w+ years)")
_NATIONALITY = pattern(
    r"(?:half )?(?:[a-z]{3,}(?:ish|ese|ian|can)|irish|welsh|german|french|dutch|greek|swiss|thai)$"
)
_ACCESS_NEED = pattern(r"free|intoleran|blind|deaf|hearing|wheelchair|dyslexic")
_SLANG = pattern(r"(?:ed|ing|in|y|af|ish)\b|(\w)\1\1")
MARITAL_STATES = word_set("married single divorced widowed engaged")


def home(place: str, clause: str, *, tentative: bool = False) -> Finding:
    """Only a named place fills the slot: living in a flat does not replace living in Leeds."""
    slot = "dwelling" if place.startswith(("a ", "an ")) else "home"
    for name in place.split(", ")[:2]:
        clause = with_capitals(clause, core_value(name))
    return replace(fact(clause, slot, core_value(place), exclusive=True), tentative=tentative)


def employer(name: str, clause: str) -> Finding:
    value = core_value(name)
    return fact(with_capitals(clause, value), "employer", value, exclusive=True)


def named(name: str) -> Finding:
    name = core_value(name)
    name = name.title() if name.islower() else name
    return Finding(f"Their name is {name}.", slot="name", value=name, exclusive=True)


def form_of_address(text: str) -> Finding | None:
    if not (call := _ADDRESS.match(text)):
        return None
    name = core_value(call[1])
    return Finding(f"Likes to be called {name}.", "preference", "form of address", name, True)


def role(phrase: str, verb: str = "I am") -> list[Finding]:
    """A role, an employer and a place change apart, so each gets a note of its own."""
    if local := _RESIDENT.match(phrase):
        return [home(local[1] or local[2], f"I live in {local[1] or local[2]}")]
    found: list[Finding] = []
    title, *attached = _ATTACHED.split(phrase)
    for link, name in zip(attached[::2], attached[1::2], strict=True):
        is_named = opens_with_name(name) and not name.startswith(("a ", "an "))
        is_field = name.isupper() or things.head_noun(title) in {"beginner", "expert", "specialist"}
        if link in {"at", "for", "with"} and is_named and not found:
            attends = "study" if pattern(r"student|-year").search(title) else "work"
            found.append(employer(name, f"I {attends} at {name}"))
        elif link.endswith(" in") or (link == "in" and is_named and not is_field):
            found.append(home(name, f"I am based in {name}", tentative=link == "in"))
        else:
            title += f" {link} {name}"
    title = WHEN.sub(r"(started \g<0>)", title, count=1) if "since" not in title else title
    head = things.head_noun(title)
    if head in DIETS:
        return [Finding(statement(f"I am {title}"), "preference", "diet", head), *found]
    slot = "family" if head in FAMILY else "occupation"
    return [fact(f"{verb} {title}", slot, core_value(title)), *found]


def read_being(rest: str, meaning: Meaning) -> list[Finding]:
    """What follows "I am"."""
    rest = pattern(r"(?<=\w) here$").sub("", rest) if first_word(rest) in TRAITS else rest
    text, bare = f"I am {rest}", without_adverbs(rest)
    if not lexicon.words(bare) or _HEDGE.match(rest):
        return []
    if abstains := pattern(r"off (\w+) (?:for good|now|these days|permanently)").match(bare):
        return [preference(text, ended=abstains[1])]
    if liking := _TASTE.match(rest):
        return [] if POINTING.match(liking[1]) else [preference(text)]
    if skill := _SKILL.match(bare):
        return [] if POINTING.match(skill[1]) else [fact(text)]
    if _FIGURE_OF_SPEECH.match(bare.removeprefix("not ")):
        return []
    if pattern(r"not an? ").match(bare):
        is_role = FEELINGS.isdisjoint(bare.split()) and meaning.is_role(bare[4:])
        return [replace(fact(text), ended=bare[4:])] if is_role else []
    if _lacks_its_article(bare):
        bare = lexicon.with_article(bare)
    if _ROLE.match(bare):
        verb = "I am now" if rest.startswith("now ") else "I am"
        return role(bare, verb) if meaning.is_role(bare) else []
    if age := _AGE.match(bare):
        return [fact(f"I am {age[1]} years old{age[2] or ''}", "age", age[1], exclusive=True)]
    return _placed(bare, text) or _described(bare, text) or _name_or_nation(bare, text)


def _lacks_its_article(phrase: str) -> bool:
    """As in "I am treasurer of the club", or a learner's "I am engineer"."""
    title = _ATTACHED.split(phrase)[0].split(" of ")[0].split()
    is_noun = all(
        "NOUN" in lexicon.classes(it) and "ADJ" not in lexicon.classes(it) for it in title
    )
    return is_noun and phrase[0].islower() and bool(_OFFICE.fullmatch(title[-1]))


def _placed(rest: str, text: str) -> list[Finding]:
    """What follows a preposition: a place, an employer, a plan, a system."""
    if place := pattern(r"(?:based|located|living|settled) (?:in|near|out of|at|on) (.+)").match(
        rest
    ):
        return [home(place[1], text)]
    if hired := pattern(r"employed (?:by|at) (.+)").match(rest):
        return [employer(hired[1], text)]
    link, _, name = rest.partition(" ")
    link, value, title = link.lower(), core_value(name), name.partition(" as ")[2]
    if link in {"at", "with"} and _SETTLED.search(name) and (title or opens_with_name(name)):
        where = [] if POINTING.match(name) else [employer(name, f"I work at {value}")]
        return where + (role(title)[:1] if title else [])
    if pattern(r"(?:back )?(?:in|at) the office (?:full|part|\w+ days|every|for good)").match(rest):
        return [fact(text)]
    if not name or POINTING.match(name):
        return []
    if link == "from":
        return [fact(text, "origin", value)]
    if link in {"in", "on"} and (member := _membership(link, name, text)):
        return [member]
    is_visit = pattern(r"\b(?:for(?! good)|until|till|on|visiting)\b").search(name)
    if is_visit or not opens_with_name(name) or name.startswith(("a ", "an ")):
        return []
    if link == "in":
        return [home(name, f"I am based in {name}", tentative=True)]
    return [fact(text, f"be {link}")] if link in {"on", "with"} else []


def _membership(link: str, name: str, text: str) -> Finding | None:
    value = core_value(name)
    if _TIME_ZONE.search(value) and not lexicon.classes(first_word(value)):
        return fact(text, "time zone", value, exclusive=True)
    if link == "on" and (sort := things.maker_sort(name)):
        return fact(f"I use {things.with_sort(name, sort)}", sort, value, exclusive=True)
    if group := _MEMBERSHIP.search(name):
        return fact(text, group[0].lower(), value, exclusive=True)
    if link == "on" and first_word(name) in {"nights", "days", "earlies", "lates"}:
        return fact(f"I work {name}", "work", value)
    is_stage = pattern(r"my (?:\w+ year|\w+ties|\d0s)|(?:year|grade) \d").match(name)
    return fact(text) if link == "in" and is_stage else None


def _described(rest: str, text: str) -> list[Finding]:
    """An adjective for how they are, and not for how they feel."""
    opening = lexicon.words(rest.lower())[:3]
    trait = next((word for word in opening if word in TRAITS), "")
    if trait and opening[0] == "not":
        return [replace(fact(text), ended=rest[4:])]
    if trait in DIETS:
        return [Finding(statement(text), "preference", "diet", trait)]
    if allergy := pattern(r"(?:\w+ )?(?:allergic|intolerant) to (.+)").match(rest):
        found = Finding(statement(text), "preference", "allergy", allergy[1].lower())
        return [] if POINTING.match(allergy[1]) else [found]
    if spouse := pattern(r"(?:married|engaged) to (.+)").match(rest):
        return [fact(text, "partner", core_value(spouse[1]), exclusive=True)]
    if opening[0] in MARITAL_STATES:
        return [fact(text, "marital status", opening[0], exclusive=True)]
    if opening[0] in TRAITS or TRAIT_PHRASES.match(rest):
        return [preference(text) if _ACCESS_NEED.search(rest) else fact(text)]
    return [fact(text, "height", rest, exclusive=True)] if _HEIGHT.match(rest) else []


def _name_or_nation(rest: str, text: str) -> list[Finding]:
    value = core_value(rest)
    parts = value.split()
    if not 0 < len(parts) <= 3 or parts[0].lower() in FEELINGS or value.isupper():
        return []
    if sensitive_topic(text):
        return [fact(text)]  # "I am Muslim" gives no name; the checks decide if it may be kept
    if _NATIONALITY.match(value) and lexicon.is_name(value):
        return [fact(text, "nationality", value)]
    is_typed_as_name = all(word[0].isupper() and not word.isupper() for word in parts)
    is_unknown = rest == value and all(map(lexicon.is_name, parts)) and not _SLANG.search(value)
    is_name = is_typed_as_name or is_unknown or first_word(rest) in {"called", "named"}
    return [named(value)] if is_name else []
