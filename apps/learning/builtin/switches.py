"""Going from one thing to another: "moved to Leeds", "switched from Jira to Linear"."""

from dataclasses import replace

from . import identity, lexicon, possessives, things
from .findings import Finding, fact
from .lexicon import pattern, word_set
from .meaning import Meaning
from .phrases import core_value, opens_with_name
from .vocabulary import POINTING, WHEN

VERBS = word_set(
    "switch change swap upgrade downgrade migrate trade replace move relocate transfer convert"
)
_FROM = pattern(r"""
    [ ]?\b(?:away )?(?:from|off(?: of)?) (.+?)(?= (?:over )?(?:to|onto)\b|$| last| this|,)""")
_TO = pattern(r"\b(to|onto|into|for|with) (.+)")
_PARTICLES = pattern(r"\b(?:over|back|in|house|home|up|down|out|here|across)\b ?")
_GROUP = pattern(r"\b(?:team|department|plan|tier|office|shifts?)\b")


def as_news(findings: list[Finding]) -> list[Finding]:
    return [replace(finding, changed=True) for finding in findings]


def switch_to(new: str, sort: str, *, ended: str, what: str = "") -> Finding:
    group = _GROUP.search(core_value(new))
    slot = sort or (group[0].lower() if group else "")
    clause = f"I switched {what} to {things.with_sort(new, sort)}"
    found = fact(clause, slot, core_value(new), exclusive=bool(slot))
    return replace(found, ended=ended, changed=True)


def read_switch(verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    old = _FROM.search(rest)
    rest = _FROM.sub("", rest, count=1).strip()
    target = _TO.search(rest)
    if not target or POINTING.match(target[2]):
        # "Changed gyms" ends a note only together with a clause that names the new one.
        ended = old[1] if old else "" if verb == "move" else core_value(rest)
        return [Finding(ended=ended, tentative=not old)] if ended else []
    new, what = target[2], WHEN.sub("", _PARTICLES.sub("", rest[: target.start()])).strip()
    value, ended = core_value(new), old[1] if old else what
    sort = things.sort_of(new) or things.noun_sort(things.head_noun(what))
    if verb in {"move", "relocate"} and not (sort or what or _GROUP.search(value)):
        is_town = new[0].isupper() and not (old or "over" in rest or lexicon.classes(value))
        if verb == "relocate" or is_town or meaning.is_place(value):
            return [replace(_new_home(new, rest), ended=ended, changed=True)]
    if pattern(r"(?:jobs?|compan\w+|employers?)$").match(what):
        return as_news([identity.employer(new, f"I now work at {new}")])
    owned = pattern(r"(?:my|our) (.+)").match(what)
    if owned and (verb == "change" or things.noun_sort(owned[1])):
        return as_news(possessives.read_possessive(f"{what} is now {new}", meaning))
    is_particular = sort or opens_with_name(new)
    is_chore = verb in {"change", "move", "convert", "transfer"} and what and not is_particular
    if is_chore or value.isdigit() or things.is_passing(things.head_noun(what)):
        return []
    names_the_old_one = target[1] in {"for", "with"} or things.maker_sort(what)
    return [switch_to(new, sort, ended=ended, what="" if names_the_old_one else what)]


def _new_home(place: str, phrase: str) -> Finding:
    article = pattern(r"(?:an?|the) ").match(place)
    town = pattern(r"an? .{3,30}? in (.+)").match(place)
    name = core_value(town[1]) if town else (article[0] if article else "") + core_value(place)
    when = WHEN.search(phrase)
    return identity.home(name, f"I live in {name}" + (f" (moved there {when[0]})" if when else ""))
