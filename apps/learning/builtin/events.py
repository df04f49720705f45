"""Past events that leave something true, or end it: a wedding, a new job, a sale."""

from dataclasses import replace

from . import belongings, identity, lexicon, switches, things
from .findings import Finding, fact, preference, statement
from .lexicon import either, pattern, word_set
from .meaning import Meaning
from .phrases import core_value, first_word, opens_with_name
from .vocabulary import DIETS, OCCASIONS, PETS, POINTING, WHEN

_ENDINGS = word_set("sell quit leave stop ditch drop cancel rehome scrap return uninstall abandon")
_HIRINGS = word_set("start begin join get land accept take")
_ACQUISITIONS = word_set("buy get adopt rescue lease inherit")
_MILESTONE = pattern(r"""
    (?:was (?:born|raised|brought up)|grew up|moved here from|emigrated|married|gave birth
    |had (?:a baby|twins)|studied|majored|enrolled|trained as|graduated|served in|spent \w+ years
    |passed (?:my|the) (?:\w+ ){0,2}(?:test|exams?|viva|bar|boards)
    |(?:finished|completed|defended|submitted|got) my (?:\w+ )?
    (?:degree|phd|masters|thesis|apprenticeship|residency|training|licen[cs]e|citizenship|visa)
    |signed (?:an?|the|my|our) (?:\w+ )?(?:lease|contract)|(?:co-?)?founded|launched (?:an?|my|our)
    |(?:opened|started) (?:an?|my|our) (?:\w+ )?
    (?:shop|cafe|bakery|studio|practice|business|company|restaurant|course|degree|phd|podcast|blog)
    |(?:started|began) (?:learning|studying|using|teaching|taking \w+ (?:lessons|classes))
    |(?:opened|started|set up) (?:my|our) own|took up|handed in my notice|retired)\b(?!.* it$)""")
_PARTING = pattern(
    r"(?:got rid of|gave (?:up(?: on)?|away)|broke up with|moved out of"
    r"|(?:got|was|been) (?:laid off|fired|let go|made redundant) (?:from|by|at)) (.+)"
)
_PROMOTION = pattern(r"(?:(?:got|was|been) (?:promoted to|hired as|made(?! redundant))) (.+)")
_RENAMING = pattern(r"renamed (.+?)(?: from (.+?))? to (.+)")
_LOSS = pattern(r"""
    (.{2,30}?) (?:and I (?:broke|split) up|(?:has )?(?:died|passed away)|(?:is|has) gone$
    |(?:got|was|is) (?:sold|stolen|written off))""")
_JOB = either("job role position gig post career contract apprenticeship internship")
STARTS_A_JOB = rf"(?:start|begin|join)\w* (?:work )?(?:at |as |(?:my|a) (?:\w+ ){{0,2}}{_JOB})"
_TERMS = either("""
    lease tenancy mortgage contract visa passport probation course degree baby membership
    subscription warranty insurance""")
_WORTH_A_DATE = pattern(rf"""
    \b(?:(?:my|our) (?:\w+ )?(?:{OCCASIONS}|{_TERMS})|marathon
    |(?:quit|stopped|gave up) (?:smoking|drinking|vaping))\b""")
_UNSETTLED = pattern(r"\b(?:need|want|might|may|could|should|would|if|hope|think\w*)\b")


def read_event(verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    """A first-person clause in the past or the perfect, from its verb on."""
    if found := _by_idiom(f"{verb} {rest}".strip()):
        return found
    if not rest or POINTING.match(rest):
        return []
    if verb == "finished" and lexicon.lemma(first_word(rest)) in switches.VERBS:
        verb, _, rest = rest.partition(" ")
    base, text = lexicon.lemma(verb), f"I {verb} {rest}"
    if base in _ENDINGS:
        return _ending(base, rest, text)
    if base in switches.VERBS:
        return switches.read_switch(base, rest, meaning)
    if base in _HIRINGS and (job := _new_job(base, rest, text)):
        return job
    if base in {"become", "turn"} or (base == "go" and first_word(rest) in DIETS | {"freelance"}):
        return switches.as_news(identity.read_being(rest, meaning))
    if base in _ACQUISITIONS or text.startswith("I picked up"):
        return _acquisition(base, rest.removeprefix("up ").removeprefix("myself "), text, meaning)
    is_pet = things.head_noun(" ".join(rest.split()[:2])) in PETS
    return [fact(text)] if base == "name" and is_pet else []


def is_dated_milestone(text: str) -> bool:
    """Something of the user's that is worth a date, such as "my lease started yesterday"."""
    is_theirs = pattern(r"(?:I|we|(?:\w+ (?:is|was) )?(?:my|our)) ").match(text)
    is_dated = _WORTH_A_DATE.search(text) and WHEN.search(text)
    return bool(is_theirs and is_dated and not _UNSETTLED.search(text))


def read_impersonal(text: str, meaning: Meaning) -> list[Finding]:
    """An event with another subject: "Rex died", "today was my first day at Acme"."""
    if start := pattern(r"(\w+) (?:was|is) my first day (?:at|with) (.+)").match(text):
        return read_event("started", f"at {start[2]} {start[1].lower()}", meaning)
    loss = _LOSS.match(text)
    if loss and (lexicon.is_name(loss[1].split()[-1]) or things.head_noun(loss[1]) in PETS):
        return [Finding(ended=loss[1])]
    return []


def _by_idiom(phrase: str) -> list[Finding]:
    if trained := pattern(r"(?:retrained|qualified) as (.+)").match(phrase):
        return switches.as_news(identity.role(trained[1]))
    if promotion := _PROMOTION.match(phrase):
        return switches.as_news(identity.role(promotion[1], "I am now"))
    if status := pattern(rf"got ({either(identity.MARITAL_STATES)})").match(phrase):
        return [fact(f"I {phrase}", "marital status", status[1], exclusive=True)]
    if parting := _PARTING.match(phrase):
        return [Finding(ended=core_value(parting[1]))]
    renaming = _RENAMING.match(phrase)
    if renaming and not things.is_passing(things.head_noun(renaming[1])):
        what = renaming[1] if renaming[1].islower() else "my project"
        worded = statement(f"{what} is now called {renaming[3]}")
        return [Finding(worded, ended=renaming[2] or renaming[1], changed=True)]
    return [fact(f"I {phrase}")] if _MILESTONE.match(phrase) else []


def _ending(verb: str, rest: str, text: str) -> list[Finding]:
    if verb == "leave" and not (lexicon.is_name(first_word(rest)) or pattern(_JOB).search(rest)):
        return []
    old, _, new = rest.partition(" for ")
    if new and opens_with_name(new):
        sort = things.sort_of(new)
        if verb in {"leave", "quit"} and not sort:
            return [replace(identity.employer(new, f"I now work at {new}"), ended=old)]
        return [switches.switch_to(new, sort, ended=old)]
    if verb in {"stop", "quit"} and first_word(rest) in {"eating", "drinking"}:
        return [preference(text, ended=rest)]
    return [Finding(ended=rest.split(",")[0])]


def _new_job(verb: str, rest: str, text: str) -> list[Finding]:
    if verb == "join" and lexicon.is_name(first_word(rest)):
        return switches.as_news([identity.employer(rest, text)])
    if verb == "join" and pattern(r"\b(?:team|club|choir|gym|band|board)\b").search(rest):
        return switches.as_news([fact(text, things.head_noun(rest))])
    is_work = pattern(rf"\b(?:{_JOB}|work|working)\b|^(?:at|as|with) ").search(rest)
    if not is_work or pattern(r"\b(?:working on|interview|at \d)").search(rest):
        return []
    found = []
    if place := pattern(r"\b(?:at|with|for) (.+)").search(rest):
        when = WHEN.search(rest)
        start = f"new job, starting {when[0]}" if when else "new job"
        found.append(identity.employer(place[1], f"I work at {core_value(place[1])} ({start})"))
    if title := pattern(r"\bas (.+)").search(rest):
        found += identity.role(title[1], "I work as")[:1]
    return switches.as_news(found)


def _acquisition(verb: str, thing: str, text: str, meaning: Meaning) -> list[Finding]:
    had = belongings.read_having(thing, meaning)
    if verb == "get" and not WHEN.search(thing):
        return had
    if had and (place := pattern(r"\b(?:house|flat|apartment|home|place) in (.+)").search(thing)):
        return [identity.home(place[1], text)]
    worded = statement(text.replace(thing, things.with_sort(thing, things.sort_of(thing)), 1))
    return [replace(finding, text=worded) for finding in had]
