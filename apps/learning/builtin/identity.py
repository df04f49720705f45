"""Clauses that say what the user is: "I am ..."."""

from . import lexicon
from .findings import Finding, core_value, statement
from .lexicon import ADVERB, NUMBER, either, pattern
from .things import Meaning, head_noun, maker_sort, with_sort
from .vocabulary import DIETS, FAMILY, FEELINGS, POINTING, TRAIT_PHRASES, TRAITS

_DEGREE = pattern(r"an? (?:\w+ )?(?:bit|little|tad|lot|touch|few|couple|bundle|ball)\b")
_TASTE = pattern(
    rf"(?:not )?(?:{ADVERB} |that |more )*(?:(?:much of )?an? (?:\w+ )?(?:fan of|sucker for)|into|of an?(?= \w+ person)"
    r"|keen on|fond of|interested in|passionate about|obsessed with|partial to|averse to|big on"
    r"|opposed to|against|sensitive to|afraid of|scared of|terrified of|uncomfortable with"
    r"|comfortable with|committed to|uninterested in|unable to (?=eat|drink)|prone to) ?(.+)"
)
_SKILL = pattern(
    rf"(?:{ADVERB} |brand )*(?:new to|experienced (?:in|with)|proficient in|good at) (.+)"
)
_ATTACHED = pattern(r",? (at|for|with|(?:based |living )?in|from) (?=\S)")
_NATIONALITY = pattern(r"(?:half )?(?:[a-z]{3,}(?:ish|ese|ian|can)|irish|welsh|german|kiwi|french|dutch|greek|swiss|thai)$")
_MEMBERSHIP = either("plan tier team shift shifts diet contract tariff visa scheme version time")


def home(place: str, text: str, *, tentative: bool = False) -> Finding:
    """Only a named place fills the slot: living in a flat does not replace living in Leeds."""
    value = core_value(place)
    is_place = value and (place == place.removeprefix("a ").removeprefix("an "))
    if not is_place:
        return Finding(statement(text), slot="dwelling", value=value, exclusive=True)
    return Finding(statement(text), slot="home", value=value, exclusive=True, tentative=tentative)


def employer(name: str, text: str) -> Finding:
    return Finding(statement(text), slot="employer", value=core_value(name), exclusive=True)


def named(name: str) -> Finding:
    name = core_value(name)
    name = name.title() if name.islower() else name
    return Finding(f"Their name is {name}.", slot="name", value=name, exclusive=True)


def form_of_address(text: str) -> Finding | None:
    call = pattern(
        r"(?:you can |just |always |(?:most |my )?(?:everyone|people|friends) |I (?:would )?(?:rather|prefer) (?:it if |that )?(?:you )?)?"
        r"(?:call(?:s|ed)? me|address me as|(?:I )?go by|(?:to be|be|being) called) "
        r"(?!an? |at |on |back|when|if|later|tomorrow|crazy|old)(\w.{0,30})"
    ).match(text)
    if not call:
        return None
    name = core_value(call[1])
    return Finding(f"Likes to be called {name}.", "preference", "form of address", name, True)


def role(phrase: str, verb: str = "I am") -> list[Finding]:
    """ "a nurse at St Luke's in Leeds" is a role, an employer and a place, which change apart."""
    found = []
    parts = _ATTACHED.split(phrase)
    title = parts[0]
    for link, name in zip(parts[1::2], parts[2::2], strict=True):
        first = name.removeprefix("the ").split(" ")[0]
        is_named = lexicon.is_name(first)
        if link in {"at", "for", "with"} and is_named and not found:
            found.append(employer(name, f"I {'study' if 'student' in title else 'work'} at {name}"))
        elif link.endswith(" in") or (link == "in" and is_named and not _is_subject(title, name)):
            found.append(home(name, f"I am based in {name}", tentative=link == "in"))
        else:
            title += f" {link} {name}"
    value, head = core_value(title), head_noun(title)
    if head in DIETS:
        return [Finding(statement(f"I am {title}"), "preference", "diet", head), *found]
    slot = "family" if head in FAMILY else "occupation"
    return [Finding(statement(f"{verb} {title}"), slot=slot, value=value), *found]


def _is_subject(title: str, name: str) -> bool:
    return name.isupper() or head_noun(title) in {"beginner", "expert", "novice", "specialist"}


def read_being(rest: str, meaning: Meaning) -> list[Finding]:
    """What follows "I am"."""
    text = f"I am {rest}"
    bare = pattern(rf"^(?:{ADVERB} )+").sub("", rest)
    found = lexicon.words(bare)
    if not found or pattern(r"(?:probably|possibly|practically|basically|literally) ").match(rest):
        return []
    if pattern(r"off \w+ (?:for good|now|these days|permanently)").match(bare):
        return [Finding(statement(text), "preference", ended=found[1])]
    if liking := _TASTE.match(rest):
        return [] if POINTING.match(liking[1]) else [Finding(statement(text), "preference")]
    if skill := _SKILL.match(rest):
        return [] if POINTING.match(skill[1]) else [Finding(statement(text))]
    if pattern(r"not an? ").match(bare):
        denied = bare[4:]
        keep = not _DEGREE.match(denied) and not FEELINGS & set(denied.split()) and meaning.is_role(denied)
        return [Finding(statement(text), ended=denied)] if keep else []
    if _DEGREE.match(bare) or pattern(r"such |the (?:worst|best|kind of(?! person)|one(?! who \w+s )|only one|same)\b").match(bare):
        return []
    if pattern(r"(?:an?|the|head of|director of|vp of|senior|lead|chief) ").match(bare):
        now = " now" if pattern(r"\bnow\b").match(rest) else ""
        return role(bare, f"I am{now}") if meaning.is_role(bare) else []
    is_office = lexicon.classes(found[0]) == {"NOUN"} and pattern(r"\w+(?:er|or|ary|ent|ain|air|ist) (?:of|at|for) ").match(bare)
    if is_office:
        return role(bare)
    if age := pattern(r"(\d\d?)(?: ?(?:years old|yo|y/o|[mf]))?(?:$|,| and| now| with)").match(bare):
        worded = statement(text) if "old" in text else f"Is {age[1]} years old{bare[age.end(1) :] if ' with' in bare else ''}."
        return [Finding(worded, slot="age", value=age[1], exclusive=True)]
    return _placed(bare, text) or _described(bare, text)


def _placed(rest: str, text: str) -> list[Finding]:
    if place := pattern(r"(?:based|located|living|settled) (?:in|near|out of|at|on) (.+)").match(rest):
        return [home(place[1], text)]
    if hired := pattern(r"employed (?:by|at) (.+)").match(rest):
        return [employer(hired[1], text)]
    link, _, name = rest.partition(" ")
    first = name.removeprefix("the ").split(" ")[0]
    link = link.lower()
    if not first or (POINTING.match(name) and " as " not in name):
        return []
    if link == "from":
        return [Finding(statement(text), slot="origin", value=core_value(name))]
    if link in {"in", "on"} and pattern(r"\b(?:time ?zone|time|[a-z]{1,2}[sde]t|utc\S*|gmt\S*)$").search(core_value(name)):
        if not lexicon.classes(first):
            return [Finding(statement(text), "fact", "time zone", core_value(name), True)]
    if link == "on" and (sort := maker_sort(name)):
        used = core_value(name)
        return [Finding(statement(f"I use {name}".replace(used, with_sort(used, sort), 1)), "fact", sort, used, True)]
    if link in {"in", "on"} and (group := pattern(rf"(?<=\w )\b{_MEMBERSHIP}\b").search(name)):
        return [Finding(statement(text), "fact", group[0].lower(), core_value(name), True)]
    if link == "in" and pattern(r"my (?:\w+ year|\w+ties|\d0s)|(?:year|grade) \d").match(name):
        return [Finding(statement(text))]
    settled = pattern(r" (?:now$|these days|since |as an? |for \w+ years)").search(name)
    if link in {"at", "with"} and settled and (lexicon.is_name(first) or " as " in name):
        title = name.partition(" as ")[2]
        return [employer(name, f"I work at {core_value(name)}"), *(role(title)[:1] if title else [])]
    if link == "on" and pattern(r"(?:nights|days|earlies|lates)\b").match(name):
        return [Finding(statement(f"I work {name}"), slot="work", value=first)]
    if not lexicon.is_name(first) or pattern(r"\b(?:for|until|till|on|visiting)\b").search(name):
        return []
    if link == "in":
        return [home(name, f"I am based in {name}", tentative=True)]
    return [Finding(statement(text), slot=f"be {link}")] if link in {"on", "with"} else []


def _described(rest: str, text: str) -> list[Finding]:
    found = lexicon.words(rest)
    first = found[0].lower()
    traits = [word.lower() for word in found[:3] if word.lower() in TRAITS]
    if first == "not" and traits:
        return [Finding(statement(text), ended=rest[4:])]
    if traits and traits[0] in DIETS:
        return [Finding(statement(text), "preference", "diet", traits[0])]
    if allergy := pattern(r"(?:\w+ )?(?:allergic|intolerant) to (.+)").match(rest):
        if POINTING.match(allergy[1]):
            return []
        return [Finding(statement(text), "preference", "allergy", allergy[1].lower())]
    if first in {"married", "single", "divorced", "widowed", "engaged"}:
        return [Finding(statement(text), slot="marital status", value=first, exclusive=True)]
    if first in TRAITS or TRAIT_PHRASES.match(rest):
        is_need = pattern(r"free|intoleran|blind|deaf|hearing|wheelchair|dyslexic").search(rest)
        return [Finding(statement(text), "preference" if is_need else "fact")]
    if pattern(rf"\d ?(?:'|ft|foot)|\d+ ?cm\b|{NUMBER} foot").match(rest):
        return [Finding(statement(text), slot="height", value=rest, exclusive=True)]
    value = core_value(rest)
    if first in FEELINGS or not 0 < len(value.split()) <= 3:
        return []
    if _NATIONALITY.match(value) and lexicon.is_name(value):
        return [Finding(statement(text), slot="nationality", value=value)]
    if first in {"called", "named"}:
        return [named(value)]
    typed_as_name = all(word[0].isupper() and not word.isupper() for word in value.split())
    unknown = rest == value and all(lexicon.is_name(word) for word in value.split())
    slang = pattern(r"(?:ed|ing|in|y|af|ish)\b|(\w)\1\1").search(value) or value.isupper()
    return [named(value)] if typed_as_name or (unknown and not slang) else []
