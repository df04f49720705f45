"""Past events that leave something true, or end it: a move, a new job, a sale."""

from dataclasses import replace

from . import belongings, identity, lexicon, things
from .findings import Finding, core_value, statement
from .lexicon import either, pattern, word_set
from .things import Meaning
from .vocabulary import DIETS, OCCASIONS, PETS, POINTING

_SWITCHES = word_set("switch change swap upgrade downgrade migrate trade replace move convert")
_ENDINGS = word_set("sell quit leave stop ditch drop cancel rehome scrap return uninstall abandon")
_MILESTONES = pattern(
    r"(?:grew up|moved here from|was (?:born|raised|brought up)|graduated|retired|studied|majored|trained as"
    r"|founded|co-?founded|emigrated|married"
    r"|passed (?:my|the) (?:\w+ ){0,2}(?:test|exams?|viva|bar|boards)|signed (?:an?|the|my|our) (?:\w+ )?(?:lease|contract)"
    r"|(?:finished|completed|defended|submitted) my (?:\w+ )?(?:degree|phd|masters|thesis|apprenticeship|residency|training)"
    r"|launched (?:an?|my|our)|handed in my notice|got my (?:\w+ )?(?:licen[cs]e|citizenship|degree|phd|visa)|gave birth"
    r"|had a baby|had twins|served in|spent \w+ years|took up|enrolled|opened (?:an?|my|our) "
    r"(?:\w+ )?(?:shop|cafe|bakery|studio|practice|business|restaurant))\b"
)
_FROM = pattern(r" ?\b(?:away )?(?:from|off(?: of)?) (.+?)(?= (?:over )?(?:to|onto)\b|$| last| this|,)")
_TO = pattern(r"\b(?:to|onto|into|for|with) (.+)")
_MILESTONE_NOUN = pattern(
    rf"\b(?:(?:my|our) (?:\w+ )?(?:{OCCASIONS}|lease|tenancy|mortgage|contract|visa|passport|probation|course"
    r"|degree|baby|membership|subscription|warranty|insurance)|marathon|(?:quit|stopped|gave up) (?:smoking|drinking|vaping))\b"
)
_DATED = pattern(r"\b(?:yesterday|today|tomorrow|(?:last|next) \w+|ago|in \w+ (?:days|weeks|months))\b")
_JOB = either("job role position gig post career contract apprenticeship internship")
_WHEN = pattern(r"\b(?:yesterday|today|last \w+|\w+ \w+ ago|this (?:week|month|year)|in (?:19|20)\d\d)\b")


def read_event(verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    """A first-person clause in the past or the perfect, from its verb on."""
    base, text = lexicon.lemma(verb), f"I {verb} {rest}".strip()
    if base == "leave" or verb == "left":
        base = "leave"
    if trained := pattern(r"(?:retrained|qualified) as (.+)").match(text[2:]):
        return _news(identity.role(trained[1]))
    if status := pattern(r"got (married|engaged|divorced)").match(text[2:]):
        return [Finding(statement(text), slot="marital status", value=status[1], exclusive=True)]
    if _MILESTONES.match(text[2:]) and not rest.endswith(" it"):
        return [Finding(statement(text))]
    if ending := pattern(r"(?:got rid of|gave (?:up|away)|broke up with|moved out of) (.+)").match(text[2:]):
        return [Finding(ended=ending[1])]
    if promotion := pattern(r"(?:got|was|been) (?:promoted to|hired as|made) (?!redundant)(.+)").match(text[2:]):
        return _news(identity.role(promotion[1], "I am now"))
    if not rest or POINTING.match(rest):
        return []
    if renamed := pattern(r"I renamed (.+?)(?: from (.+?))? to (.+)").match(text):
        if things.is_passing(things.head_noun(renamed[1])):
            return []
        what = renamed[1] if renamed[1].islower() else "my project"
        return [Finding(statement(f"{what} is now called {renamed[3]}"), ended=renamed[2] or renamed[1], changed=True)]
    if base in _ENDINGS:
        return _ending(base, rest, text)
    if base == "transfer" and rest.startswith("to ") and lexicon.is_name(rest.split()[1]):
        return [Finding(statement(text), changed=True)]
    if base in _SWITCHES or base == "relocate":
        return _switch(base, rest, meaning)
    if base in {"start", "join", "get", "land", "accept", "take", "begin"} and (job := _new_job(base, rest, text)):
        return job
    if base in {"become", "go", "turn"}:
        is_change = base != "go" or rest.split(" ")[0].lower() in DIETS | {"freelance", "gluten"}
        return _news(identity.read_being(rest, meaning)) if is_change else []
    if base in {"start", "begin"} and pattern(r"(?:learning|studying|using|teaching|taking \w+ (?:lessons|classes)|an? (?:\w+ )?(?:business|company|course|degree|phd|podcast|blog))\b").match(rest):
        return [Finding(statement(text))]
    if base in {"buy", "get", "adopt", "rescue", "lease", "inherit"} or text.startswith("I picked up"):
        thing = rest.removeprefix("up ").removeprefix("myself ")
        had = belongings.read_having(thing, meaning)
        if base == "get" and not _WHEN.search(rest):
            return had
        place = pattern(r"\b(?:house|flat|apartment|home|place) in (.+)").search(thing)
        if place and had:
            return [identity.home(place[1], text)]
        named = core_value(thing)
        worded = statement(text.replace(named, things.with_sort(named, things.sort_of(thing)), 1))
        return [replace(it, text=worded) for it in had]
    if base == "name" and things.head_noun(" ".join(rest.split()[:2])) in PETS:
        return [Finding(statement(text))]
    return []


def is_dated_milestone(text: str) -> bool:
    """Something of the user's that is worth a date, such as "my lease started yesterday"."""
    is_theirs = pattern(r"(?:I|we|my|our|it (?:is|was) (?:my|our)|\w+ (?:is|was) (?:my|our)) ").match(text)
    is_stated = not pattern(r"\b(?:need|want|might|may|could|should|would|if|hope|think\w*)\b").search(text)
    return bool(is_theirs and is_stated and _MILESTONE_NOUN.search(text) and _DATED.search(text))


def read_loss(text: str) -> list[Finding]:
    """Someone or something else is the subject: "Rex died", "the Golf is gone"."""
    loss = pattern(
        r"(.{2,30}?) (?:and I (?:broke|split) up|(?:has )?(?:died|passed away)|(?:is|has) gone$|(?:got|was|is) (?:sold|stolen|written off))"
    ).match(text)
    is_known = loss and (lexicon.is_name(loss[1].split()[-1]) or things.head_noun(loss[1]) in PETS)
    return [Finding(ended=loss[1])] if loss and is_known else []


def _news(findings: list[Finding]) -> list[Finding]:
    return [replace(finding, changed=True) for finding in findings]


def _ending(verb: str, rest: str, text: str) -> list[Finding]:
    if verb == "leave" and not (lexicon.is_name(rest.split(" ")[0]) or pattern(_JOB).search(rest)):
        return []
    old, _, new = rest.partition(" for ")
    if new and lexicon.is_name(new.removeprefix("a ").removeprefix("an ").split(" ")[0]):
        sort = things.sort_of(new)
        if verb in {"leave", "quit"} and not sort:
            return [Finding(statement(f"I now work at {new}"), "fact", "employer", core_value(new), True, old)]
        worded = statement(f"I switched to {things.with_sort(new, sort)}")
        return [Finding(worded, "fact", sort, core_value(new), bool(sort), old, changed=True)]
    if pattern(r"(?:eating|drinking) ").match(rest) and verb in {"stop", "quit"}:
        return [Finding(statement(text), "preference", ended=rest)]
    return [Finding(ended=rest.split(",")[0])]


def _new_job(verb: str, rest: str, text: str) -> list[Finding]:
    about_work = pattern(rf"\b(?:{_JOB}|work|working)\b|^(?:at|as|with) ").search(rest)
    place = pattern(r"\b(?:at|with|for) (.+)").search(rest)
    title = pattern(r"\bas (.+)").search(rest)
    if verb == "join" and lexicon.is_name(rest.split(" ")[0]):
        return _news([identity.employer(rest, text)])
    if verb == "join" and pattern(r"\b(?:team|club|choir|gym|band|board)\b").search(rest):
        return [Finding(statement(text), slot=things.head_noun(rest), changed=True)]
    if not about_work or pattern(r"\b(?:working on|interview|at \d)").search(rest):
        return []
    found = [identity.employer(place[1], f"I work at {core_value(place[1])} ({_start(place[1])})")] if place else []
    if title:
        found += identity.role(title[1], "I work as")[:1]
    return _news(found)


def _start(place: str) -> str:
    when = place.partition(core_value(place))[2].partition(" as ")[0]
    return f"new job, starting{when}" if _WHEN.search(when) or pattern(r" next |day\b").search(when) else "new job"


def _switch(verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    old = _FROM.search(rest)
    rest = _FROM.sub("", rest, count=1).strip()
    target = _TO.search(rest)
    if not target or POINTING.match(target[1]):
        ended = old[1] if old else "" if verb == "move" else core_value(rest)
        return [Finding(ended=ended, tentative=not old)] if ended else []
    new, what = target[1], rest[: target.start()].strip()
    what = pattern(r"\b(?:over|back|in|house|home|up|down|out|here|across)\b ?").sub("", what).strip()
    ended = old[1] if old else what
    sort = things.sort_of(new) or things.noun_sort(things.head_noun(what))
    is_group = pattern(r"\b(?:team|department|plan|tier|office|shifts?)\b").search(core_value(new))
    if verb in {"move", "relocate"} and not (sort or is_group or _WHEN.sub("", what).strip()):
        is_clear = verb == "relocate" or not (old or "over" in rest) and new[0].isupper() and not lexicon.classes(core_value(new))
        if is_clear or meaning.is_place(core_value(new)):
            place = identity.home(new, f"I live in {core_value(new)} (moved there{new.partition(core_value(new))[2].removesuffix(' now')})")
            return [replace(place, text=place.text.replace(" (moved there)", ""), ended=ended, changed=True)]
    if pattern(r"(?:jobs?|compan\w+|employers?)$").match(what):
        return _news([identity.employer(new, f"I now work at {new}")])
    if name := pattern(r"(?:my|our) (.+)").match(what):
        if verb == "change" or things.noun_sort(name[1]):
            return _news(belongings.read_possessive(f"my {name[1]} is now {new}", meaning))
    if things.is_passing(things.head_noun(what)) or pattern(r"\d+$").match(core_value(new)):
        return []
    if what and verb in {"change", "move", "convert"} and not (sort or lexicon.is_name(new.split()[0])):
        return []
    what = "" if target[0].startswith(("for", "with")) or things.maker_sort(what) else what
    new = new.replace(core_value(new), things.with_sort(core_value(new), sort), 1)
    worded = statement(f"I switched {what} to {new}")
    slot = sort or (is_group[0].lower() if is_group else "")
    return [Finding(worded, "fact", slot, core_value(new), bool(slot), ended, changed=True)]
