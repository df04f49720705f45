"""Reads a declarative clause by its person, tense and aspect.

The simple present states what lasts. The progressive and the past report what passes, so they are
left unless their verb names a long undertaking or a change of state.
"""

from dataclasses import replace

from . import belongings, events, health, identity, lexicon, possessives, present, things
from .findings import Finding, fact, preference, split_old_value
from .lexicon import either, pattern, word_set
from .meaning import Meaning
from .phrases import first_word, opens_with_name, split_verb
from .vocabulary import COMPANIONS, OCCASIONS, PASSING, POINTING, TALK_VERBS

_OVER = pattern(r"""
    (?:I|we) (?:(?:(?:am |are )?no longer|used to) (.+)
    |(?:do|am|are) not (.+?) (?:any ?more|any longer)\b)""")
_FRONTED = pattern(r"""
    ((?:when|whenever|due to|because of|for|as|at|in|on|after|being|given|while|since|most|every
    |last|yesterday|today|\w+ \w+ ago)\b[^,]{0,80}?),? ((?:I|we) (?!say|ask|mean).*)""")
_DATED_SUBJECT = pattern(
    rf".{{0,40}}\b(?:{OCCASIONS}|born|turn(?:s|ed) \d+|expires?|ends|renews)\b"
)
_LIFE_EVENT = pattern(rf"""
    (?:am |are )?(?:turn(?:ing)? \d\d|graduat\w+|retir(?:e|ing)\b|getting married
    |{events.STARTS_A_JOB}|expecting (?:an? baby|our|my (?:first|second)|twins))""")
# "At the moment" is months for a home or a course, and minutes for a queue.
_FOR_A_SEASON = pattern(r"""
    \b(?:live|living|based|work (?:at|as|for)|studying|learning)\b.*\b(?:at the moment
    |right now)""")
_DURATION = pattern(r"""
    \b(?:years?|months|decades?|ages|always|my (?:whole )?life
    |since (?!yesterday|this|last (?:night|week)|\d\d?\b|\w+day|lunch|breakfast))\b""")
_UNDERTAKINGS = word_set("learn study train renovate restore raise teach major pursue homeschool")
_MAKING = word_set("build develop write make create design launch open plan run do work save")
_WORKS = either("""
    app application game website site platform product saas tool library plugin extension api
    service project novel book memoir screenplay documentary podcast album thesis dissertation phd
    masters master's degree mba course apprenticeship residency bootcamp startup business company
    shop store bakery cafe campaign wedding marathon house home cabin boat deposit called named""")
_WISH_OF_ASSISTANT = pattern(r"""
    (?:\w+ )?(?:prefer|rather|appreciate|like|love) (?:it )?(?:if |that )?
    you (?:did not|not|never|always|stopped|do not) \w+ (?!it|th)""")
_TASTE_AS_OBJECT = pattern(r"""
    (?!(?:it|this|that|these|those|you|your|the|he|she|they|which)\b).{3,60} (?:(?:is
    |are) (?:just |really )?
    (?:not (?:really )?(?:for me|my (?:thing|cup of tea|style))|my (?:favou?rite|thing|go-to)
    |a (?:hard no|no|no[- ]go|must|deal ?breaker) for me)|(?:do|does) not (?:agree with|appeal to
    |interest|work for) me|works? (?:best|better|well) for me|(?:do|does) my head in
    |(?:suit|annoy|bore|irritate|bug|confuse|distract|overwhelm|drive|put)s? me)\b
    |\w+ is not my (?:first|native|main) language
    |\w+(?: \w+)? over \w+(?: \w+)?,? (?:any day|every time|always)""")


def read_statement(text: str, meaning: Meaning) -> list[Finding]:
    """What the clause says about the user that will still hold later."""
    if over := _OVER.match(text):
        ended = over[1] or over[2]
        abstains = first_word(ended) in {"eat", "drink"} and "used to" not in text
        return [preference(text, ended=ended) if abstains else Finding(ended=ended)]
    if address := identity.form_of_address(text):
        return [address]
    if event := events.read_impersonal(text, meaning):
        return event
    if fronted := _FRONTED.match(text):
        setting = fronted[1][0].lower() + fronted[1][1:]
        text = fronted[2] if setting.startswith("as a") else f"{fronted[2]} {setting}"
    text, old = split_old_value(text)
    found = _by_person(text, meaning) or health.read_condition(text)
    if not any(finding.text for finding in found) and events.is_dated_milestone(text):
        found = [replace(fact(text), ended=found[0].ended if found else "")]
    return [replace(finding, ended=finding.ended or old) for finding in found]


def _by_person(text: str, meaning: Meaning) -> list[Finding]:
    subject, _, predicate = text.partition(" ")
    if subject.lower() in {"my", "our"}:
        is_passing = PASSING.search(text) and not _DATED_SUBJECT.match(text)
        return [] if is_passing else possessives.read_possessive(text, meaning)
    if subject.lower() in {"i", "we"}:
        return _by_tense(text.replace("have got ", "have ", 1), meaning) if predicate else []
    return [preference(text)] if _TASTE_AS_OBJECT.match(text) else []


def _by_tense(text: str, meaning: Meaning) -> list[Finding]:
    adverbs, verb, rest = split_verb(text.partition(" ")[2])
    inner, second, tail = split_verb(rest)
    phrase = f"{verb} {rest}"
    if verb == "have" and second != "been" and lexicon.is_past(second) and tail:
        return _perfect(text, rest, meaning)
    if lexicon.is_past(verb) and verb not in {"would", "could", "did"}:
        return events.read_event(verb, rest, meaning)
    if PASSING.search(text) and not (_FOR_A_SEASON.search(text) or _LIFE_EVENT.match(phrase)):
        return []
    if verb in {"am", "are"}:
        return _being(text, adverbs + rest, meaning)
    if verb == "have":
        return _being(text, tail, meaning) if second == "been" else _having(text, rest, meaning)
    if verb in {"do", "can", "will"} and second in {"not", "never"}:
        return present.read_negated(text, verb, tail, meaning)
    if _WISH_OF_ASSISTANT.match(phrase):
        return [preference(text)]
    if verb == "can" and second in {"speak", "play", "read", "code"} and "only" not in inner:
        is_skill = second == "speak" or opens_with_name(tail)
        return (
            present.read_present(f"I {second} {tail}", "", second, tail, meaning)
            if is_skill
            else []
        )
    if verb in {"would", "can", "will", "must"}:
        return [preference(text)] if _is_policy(verb, rest) else []
    if verb == "do" and lexicon.classes(second) == {"VERB"} and lexicon.is_base_verb(second):
        return present.read_present(f"I {rest}", inner, second, tail, meaning)  # "I do prefer"
    if verb == "do" or lexicon.is_base_verb(verb):
        return present.read_present(text, adverbs, verb, rest, meaning)
    return []


def _perfect(text: str, rest: str, meaning: Meaning) -> list[Finding]:
    """With a duration it is a state that goes on; without one, an event."""
    adverbs, participle, tail = split_verb(rest)
    if _DURATION.search(rest) and participle not in {"moved", "switched", "started"}:
        return present.read_present(text, adverbs, lexicon.lemma(participle), tail, meaning)
    if event := events.read_event(participle, tail, meaning):
        return event
    return _having(text, rest, meaning) if "ADJ" in lexicon.classes(participle) else []


def _is_policy(modal: str, rest: str) -> bool:
    """Such as "I can only use ..." or "I would rather ...", unless it picks one thing on offer."""
    adverbs, verb, tail = split_verb(rest)
    is_general = pattern(r"only|always|never").search(adverbs) or verb == "avoid"
    is_wish = modal == "would" and ("rather" in adverbs or verb == "prefer")
    is_pick = pattern(r"(?:\w+ )?(?:the|an?|it|this|that) ").match(tail) and len(tail.split()) < 6
    has_object = tail and not POINTING.match(tail) and ("always" in adverbs or not is_pick)
    return bool((is_general or is_wish) and has_object)


def _having(text: str, rest: str, meaning: Meaning) -> list[Finding]:
    if pattern(r"to (?:avoid|stick to|eat|stay away|follow|limit)\b").match(rest):
        return [preference(text)]
    is_count = pattern(r"\d+ (?!year|employees|staff)").match(rest)
    if first_word(rest) == "not" or (is_count and things.head_noun(rest) not in COMPANIONS):
        return []
    return belongings.read_having(rest, meaning)


def _being(text: str, rest: str, meaning: Meaning) -> list[Finding]:
    _, word, tail = split_verb(rest)
    if lexicon.is_gerund(word):
        return _progressive(text, word, tail, meaning)
    if word == "promoted":
        return events.read_event("been", rest, meaning)
    found = identity.read_being(rest, meaning)
    is_group = text.lower().startswith("we ") and found and found[0].slot == "occupation"
    return (
        [fact(f"I am part of {rest}" if "team" in rest else f"my team is {rest}")]
        if is_group
        else found
    )


def _progressive(text: str, gerund: str, rest: str, meaning: Meaning) -> list[Finding]:
    verb, link = lexicon.lemma(gerund), first_word(rest)
    if not rest or POINTING.match(rest):
        return []
    if verb in {"live", "reside", "use"} or (verb == "work" and link in {"at", "as", "for", "in"}):
        verb = "live" if verb == "reside" else verb
        simple = text if " been " in text else f"I {verb} {rest}"
        return present.read_present(simple, "", verb, rest, meaning)
    if verb in {"run", "shoot", "drive", "ride"} and things.maker_sort(rest):
        return present.read_present(f"I {verb} {rest}", "", verb, rest, meaning)
    if verb == "have" and things.head_noun(rest) in COMPANIONS:
        return belongings.read_having(rest, meaning)
    if verb in {"start", "begin", "join"}:
        return events.read_event("joined" if verb == "join" else "started", rest, meaning)
    if _LIFE_EVENT.match(f"{gerund} {rest}") or pattern(r"to (?:avoid|cut) ").match(rest):
        return [fact(text)]
    is_move = verb in {"move", "relocate", "switch"} and link in {"to", "from"}
    is_work = (
        verb in _MAKING
        and pattern(rf"\b{_WORKS}\b").search(" ".join(rest.split()[:7]))
        and not things.is_passing(things.head_noun(rest.removeprefix("on ")))
    )
    is_long = _DURATION.search(rest) and verb not in TALK_VERBS - {"keep"}
    lasts = verb in _UNDERTAKINGS or is_work or is_long
    if lasts or (is_move and opens_with_name(rest.partition(" ")[2])):
        return [replace(fact(text), kind="project")]
    return []
