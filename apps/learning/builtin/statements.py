"""First-person clauses, read by tense and aspect.

The simple present states habits and lasting states, so it is kept unless its verb only steers the
conversation. The progressive and the past report passing events, so they are left unless their verb
names a long undertaking or a change of state.
"""

from dataclasses import replace

from . import belongings, changes, identity, lexicon, styles, things
from .findings import Finding, core_value, split_old_value, statement
from .lexicon import ADVERB, either, pattern, word_set
from .things import Meaning
from .vocabulary import COMPANIONS, FEELINGS, HABITUAL, OCCASIONS, PASSING, POINTING, TALK_VERBS, TASTE_VERBS

_CLAUSE = pattern(rf"(?:I|we) ((?:{ADVERB} )*)([\w-]+) ?(.*)")
_VERB = pattern(rf"((?:{ADVERB} )*)([\w-]+) ?(.*)")
_OVER = pattern(
    r"(?:I|we) (?:(?:am |are )?no longer|used to) (.+)"
    r"|(?:I|we) (?:do|am|are) not (.+?) (?:any ?more|any longer)\b"
)
_FRONTED = pattern(
    r"((?:when|whenever|due to|because of|for|as|at|in|on|after|being|given|while|since|most|every"
    r"|last|yesterday|today|as of|\w+ \w+ ago)\b[^,]{0,80}?),? ((?:I|we) (?!say|ask|mean).*)"
)
_UNDERTAKINGS = word_set("learn study train renovate restore raise teach major pursue homeschool")
_MAKING = word_set("build develop write make create design launch start open plan run do work save")
_WORKS = either("""
    app application game novel book memoir thesis dissertation phd masters master's degree mba
    startup business company shop store podcast album website site platform product saas tool
    library service project wedding house home marathon course screenplay documentary cabin boat
    apprenticeship residency bootcamp campaign bakery cafe deposit extension plugin api""")
_DURATION = pattern(r"\b(?:years?|months|decades?|since (?!yesterday|this|last (?:night|week)|\d\d?\b|\w+day|lunch|breakfast)|my (?:whole )?life|always|ages)\b")
_NEEDS = pattern(
    r"\b(?:wheelchair|step[- ]free|accessib\w+|captions|subtitles|large[r]? (?:print|text|fonts?)"
    r"|screen ?reader|hearing aids?|\w+[- ]free|halal|kosher|vegan|vegetarian|hypoallergenic)\b"
)
_LIFE_EVENT = pattern(r"(?:am |are )?(?:turn(?:ing)? \d\d|graduat\w+|retir(?:e|ing)\b|getting married|start(?:ing)? (?:at|(?:my|a) new job))")
_ONE_OCCASION = pattern(r"\b(?:on|next|this) (?:\w+day|week|weekend)\b")
_HOME_IN = pattern(r"an? (?:[\w-]+ ){0,3}(?:flat|house|apartment|room|place|studio|condo) in (.+)")
_ABILITIES = word_set("""
    stand bear eat drink tolerate digest consume swim drive wear stomach cook abide ride""")
_DIETARY = word_set("eat drink consume wear follow buy watch listen read shop stick opt choose")
# A verb with its preposition, where a person has one object at a time.
_ONE_OBJECT = {
    "drive": "car", "bank with": "bank", "bank at": "bank", "report to": "manager",
    "study at": "school", "attend": "school", "commute by": "commute",
}  # fmt: skip


def read_statement(text: str, meaning: Meaning) -> list[Finding]:
    """What a declarative clause says about the user that will still hold later."""
    if over := _OVER.match(text):
        ended = over[1] or over[2]
        abstains = pattern(r"(?:eat|drink) ").match(ended) and "used to" not in text
        return [Finding(statement(text) if abstains else "", "preference", ended=ended)]
    if address := identity.form_of_address(text):
        return [address]
    if first_day := pattern(r"(\w+) (?:was|is) my first day (?:at|with) (.+)").match(text):
        return changes.read_event("started", f"at {first_day[2]} {first_day[1].lower()}", meaning)
    if lost := changes.read_loss(text):
        return lost
    if fronted := _FRONTED.match(text):
        setting = fronted[1][0].lower() + fronted[1][1:]
        text = f"{fronted[2]} {setting}" if not setting.startswith("as a") else fronted[2]
    text, old = split_old_value(text)
    if pattern(r"(?:my|our) ").match(text):
        is_date = pattern(rf"\b(?:{OCCASIONS}|born|turn(?:s|ed) \d+|expires?|ends|renews)\b").search(text[:50])
        found = [] if PASSING.search(text) and not is_date else belongings.read_possessive(text, meaning)
    elif clause := _CLAUSE.match(text):
        found = _by_tense(text, clause[1].lower(), clause[2].lower(), clause[3], meaning)
    else:
        found = _taste_as_object(text)
    if not any(finding.text for finding in found) and changes.is_dated_milestone(text):
        found = [Finding(statement(text), ended=found[0].ended if found else "")]
    return [replace(finding, ended=finding.ended or old) for finding in found]


def _by_tense(text: str, adverbs: str, verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    following = _VERB.match(rest)
    inner, next_word, tail = following.groups() if following else ("", "", "")
    next_word = next_word.lower()
    if verb == "have" and next_word == "got":
        text, rest, next_word = text.replace(" got ", " ", 1), tail, ""
    is_past = lexicon.is_past(verb) or verb == "left"
    if verb == "have" and next_word != "been" and lexicon.is_past(next_word) and tail:
        if not _DURATION.search(rest) or next_word in {"moved", "switched", "started"}:
            event = changes.read_event(next_word, tail, meaning)
            return event or (_having(text, rest, meaning) if "ADJ" in lexicon.classes(next_word) else [])
        return _present(text, inner, lexicon.lemma(next_word), tail, meaning)
    if is_past and verb not in {"would", "could", "did"}:
        return changes.read_event(verb, rest, meaning)
    if PASSING.search(text) and not (_is_for_a_season(text) or _LIFE_EVENT.match(f"{verb} {rest}")):
        return []
    if verb in {"am", "are"} or (verb == "have" and next_word == "been"):
        return _being(text, adverbs + rest if verb != "have" else tail, meaning)
    if verb == "have":
        return _having(text, rest, meaning)
    if verb in {"do", "can", "will"} and next_word in {"not", "never"}:
        return _negated(text, verb, tail, meaning)
    if pattern(r"(?:\w+ )?(?:prefer|rather|appreciate|like|love) (?:it )?(?:if |that )?you (?:did not|not|never|always|stopped|do not) \w+ (?!it|th)").match(f"{verb} {rest}"):
        return [Finding(statement(text), "preference")]
    if verb in {"would", "can", "will", "must"}:
        general = "only" in inner or "always" in inner or "never" in inner or next_word == "avoid"
        wishes = verb == "would" and ("rather" in inner or next_word == "prefer")
        keep = (general or wishes) and tail and not POINTING.match(tail) and ("always" in inner or not _is_one_item(tail))
        return [Finding(statement(text), "preference")] if keep else []
    if (verb == "do" and lexicon.is_base_verb(next_word) and "NOUN" not in lexicon.classes(next_word)):
        return _present(f"I {rest}", inner, next_word, tail, meaning)  # "I do prefer"
    if verb in lexicon.AUXILIARIES - {"do"} or not (lexicon.is_base_verb(verb) or verb == "do"):
        return []
    return _present(text, adverbs, verb, rest, meaning)


def _is_for_a_season(text: str) -> bool:
    """ "At the moment" is months for a home or a course, and minutes for a queue."""
    lasting = pattern(r"\b(?:live|living|based|work (?:at|as|for)|studying|learning)\b").search(text)
    return bool(lasting and pattern(r"\b(?:at the moment|right now)\b").search(text))


def _is_one_item(phrase: str) -> bool:
    return bool(pattern(r"(?:\w+ )?(?:the|an?|it|this|that) ").match(phrase)) and len(phrase.split()) < 6


def _having(text: str, rest: str, meaning: Meaning) -> list[Finding]:
    if pattern(r"to (?:avoid|stick to|eat|stay away|follow|limit)\b").match(rest):
        return [Finding(statement(text), "preference")]
    if pattern(r"not |\d+ (?!kids|child|cats|dogs|year|employees|staff)").match(rest):
        return []
    return belongings.read_having(rest, meaning)


def _being(text: str, rest: str, meaning: Meaning) -> list[Finding]:
    parts = _VERB.match(rest)
    if not parts or not lexicon.is_gerund(parts[2]):
        if pattern(r"promoted to ").match(rest):
            return changes.read_event("been", rest, meaning)
        found = identity.read_being(rest, meaning)
        if text[:2].lower() == "we" and found and found[0].slot == "occupation":
            return [Finding(statement(f"my team is {rest}"))]
        return found
    verb, tail = lexicon.lemma(parts[2]), parts[3]
    if POINTING.match(tail) or not tail:
        return []
    if verb == "have":
        return belongings.read_having(tail, meaning) if things.head_noun(tail) in COMPANIONS else []
    if verb in {"live", "reside", "use"} or (verb == "work" and pattern(r"(?:at|as|for) ").match(tail)):
        return _present(text, "", verb, tail, meaning)
    if verb in {"move", "relocate", "switch"} and pattern(r"(?:to|from) ").match(tail):
        target = tail.split(" ")[1]
        return [Finding(statement(text), "project")] if lexicon.is_name(target) else []
    if verb in {"run", "shoot", "drive", "ride"} and things.maker_sort(tail):
        return _present(f"I {verb} {tail}", "", verb, tail, meaning)
    if verb in {"start", "join"}:
        return changes.read_event("started" if verb == "start" else "joined", tail, meaning)
    opening = " ".join(tail.split()[:7])
    is_work = pattern(rf"\b(?:{_WORKS}|called|named)\b").search(opening)
    is_work = is_work and not things.is_passing(things.head_noun(tail.removeprefix("on ")))
    lasts = _DURATION.search(tail) and verb not in TALK_VERBS - {"keep"}
    if verb in _UNDERTAKINGS or (verb in _MAKING and is_work) or lasts:
        return [Finding(statement(text), "project")]
    if pattern(r"(?:getting married|graduating|retiring|turning \d\d|expecting (?:an? baby|our|my (?:first|second)|twins)|trying to (?:avoid|cut))").match(rest):
        return [Finding(statement(text))]
    return []


def _negated(text: str, auxiliary: str, rest: str, meaning: Meaning) -> list[Finding]:
    parts = _VERB.match(rest)
    if not parts:
        return []
    verb, tail = parts[2].lower(), parts[3]
    if POINTING.match(tail) and not pattern(r"it when ").match(tail):
        return []
    if verb in {"have", "own"} and auxiliary == "do":
        return [Finding(statement(text), ended=tail)] if meaning.is_lasting(tail) else []
    if auxiliary == "can":
        keep = verb in _ABILITIES or (verb in {"have", "use", "do", "handle"} and _is_generic(tail))
    elif verb in {"care", "want", "believe", "need"}:
        keep = bool(pattern(r"(?:for|in) ").match(tail) or HABITUAL.search(text) or "ever" in parts[1])
    else:
        keep = verb not in TALK_VERBS and lexicon.is_base_verb(verb) and auxiliary == "do"
        keep = keep or (verb in _ABILITIES | _DIETARY | {"do"} and _is_generic(tail))
    if not keep or (not tail and verb not in _ABILITIES | {"smoke", "fly", "code"}):
        return []
    if verb in TASTE_VERBS and _is_passing_taste(tail):
        return []
    return [Finding(statement(text), "preference", ended=f"{verb} {tail}")]


def _is_generic(phrase: str) -> bool:
    first = phrase.split(" ")[0].lower()
    return bool(first) and first not in lexicon.FUNCTION_WORDS - {"any"}


def _is_passing_taste(thing: str) -> bool:
    """Liking "the title" is about this conversation; liking "the smell of rain" is not."""
    if pattern(r"it when ").match(thing):
        return False
    is_vague = pattern(r"(?:\w+ing|to \w+) (?:them|it|him|her|th(?:is|at|ese))\b|(?:his|her|their|the way) ").match(thing)
    if not thing or is_vague or POINTING.match(thing) or pattern(r"(?:(?:mon|fri)days?$|my (?:life|job|boss))\b").match(thing):
        return True
    return bool(pattern(r"(?:all )?the (?:\w+ ?){1,2}(?:$|,| and the)").match(thing)) and not lexicon.is_name(thing.split()[1])


def _present(text: str, adverbs: str, verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    if verb in TASTE_VERBS - {"stand", "bear"}:
        return [] if _is_passing_taste(rest) else [Finding(statement(text), "preference")]
    if verb == "find" and pattern(r"it (?:\w+ ){1,2}(?:to|when) (?:\S+ ){2}").match(rest):
        return [Finding(statement(text), "preference")]
    if not rest or POINTING.match(rest):
        return []
    if pattern(r"(?:tend|try|need|choose|want) to (?:avoid|stay away|stick|prefer|steer)").match(f"{verb} {rest}"):
        return [Finding(statement(text), "preference")]
    if verb in {"start", "join"} and pattern(r"(?:at |as |(?:my|a) (?:new )?(?:job|role))").match(rest):
        return changes.read_event("started", rest, meaning)
    if verb == "live" and rest.startswith("for "):
        return []
    if verb == "look" and rest.startswith("after "):
        return [Finding(statement(text))]
    if _ONE_OCCASION.search(rest) and not HABITUAL.search(text) or _CLAUSE.match(rest):
        return []  # a timetabled event ("I fly on Friday"), or an opinion ("I vote we go")
    if verb in TALK_VERBS:
        return _despite_the_verb(text, adverbs, verb, rest, meaning)
    rest = pattern(rf"^(?:{ADVERB} |full[- ]time |part[- ]time )+").sub("", rest)
    link, _, name = rest.partition(" ")
    link = link.lower()
    if verb in {"live", "reside"} and (place := pattern(r"\b(?:in|near|outside(?: of)?) (.+)").search(rest)):
        return [identity.home(place[1], text)]
    if verb in {"rent", "share", "own"} and (place := _HOME_IN.match(rest)):
        return [identity.home(place[1], text)]
    if verb == "work" and link in {"at", "for"} and not name[:1].isdigit():
        company, _, title = name.partition(" as ")
        role = identity.role(title, "I work as")[:1] if title else []
        return [identity.employer(name, text.replace(name, company)), *role]
    if verb == "work" and link == "as":
        return identity.role(name, "I now work as" if "now" in adverbs else "I work as")
    if verb in {"earn", "make"} and pattern(r"\d.* (?:a|per) (?:year|month|hour)|\dk\b").search(rest):
        return [Finding(statement(text), "fact", "pay", rest, exclusive=True)]
    if verb == "own":
        return belongings.read_having(rest, meaning, "own")
    if slot := _ONE_OBJECT.get(f"{verb} {link}"):
        return [Finding(statement(text), "fact", slot, core_value(name), exclusive=True)]
    if verb == "drive" and link in {"a", "an"}:
        value = core_value(rest)
        worded = text.replace(value, things.with_sort(value, "car"), 1)
        return [Finding(statement(worded), "fact", "car", value, exclusive=True)]
    if verb in {"use", "run", "shoot"} and things.sort_of(rest):
        used = belongings.possession(text, name if link in lexicon.PREPOSITIONS else rest)
        return [replace(used, exclusive=used.exclusive and " for " not in rest)]
    if things.head_noun(rest) in FEELINGS:
        return []
    is_taste = verb in _DIETARY or _NEEDS.search(rest) or "only" in adverbs or "never" in adverbs
    has_link = link in lexicon.PREPOSITIONS
    slot = "language" if verb == "speak" else f"{verb} {link}" if has_link else verb
    value = core_value(name if has_link else rest)
    return [Finding(statement(text), "preference" if is_taste else "fact", slot, value)]


def _despite_the_verb(text: str, adverbs: str, verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    """A verb of wanting or thinking still states something lasting in these frames."""
    if verb == "get" and pattern(r"\w+s (?:from|when|if|in|after) ").match(rest) and not things.is_passing(lexicon.stem(rest.split()[0])):
        return [Finding(statement(text))]
    if verb == "keep" and not lexicon.is_gerund(rest.split(" ")[0]):
        return [Finding(statement(text))]
    if pattern(r"(?:believe in|get (?:\w+ )?(?:uncomfortable|anxious|bored|nervous) (?:in|with|around|when|\w+ing)) ").match(f"{verb} {rest}"):
        return [Finding(statement(text), "preference")]
    if verb == "find" and len(rest.split()) > 2 and not pattern(r"(?:the|my|an?|out) ").match(rest):
        return [Finding(statement(text), "preference")]
    if verb == "get" and pattern(r"(?:\w+ ?sick|paid|up at)\b").match(rest):
        return [Finding(statement(text))]
    if verb == "need" and _NEEDS.search(rest) and not pattern(r"an? .*(?:recipe|idea|for)\b").match(rest):
        return [Finding(statement(text), "preference")]
    if verb in {"want", "need"} and pattern(r"(?:all|every|everything)\b").match(rest) and styles.choices(rest):
        return [Finding(statement(text), "preference")]
    is_routine = pattern(r"\b(?:every|each|on \w+days|weekdays|most)\b").search(rest)
    is_habit = HABITUAL.search(adverbs) and not pattern(r"to (?:know|see|ask|check|say|be)\b|an? ").match(rest)
    musing = word_set("feel forget think wonder lose get seem know remember say mean fail worry")
    if (is_habit or is_routine) and verb not in musing and not (is_routine and verb in {"need", "want"}):
        return [Finding(statement(text), "preference" if verb in {"want", "need"} else "fact")]
    return []


_TASTE_AS_OBJECT = pattern(
    r"(?!it\b|this\b|that\b|you\b|the\b).{3,60} (?:(?:is|are) (?:just |really )?(?:not (?:really )?"
    r"(?:for me|my (?:thing|cup of tea|style))|my (?:favou?rite|thing|go-to)|a (?:hard no|no|must|deal ?breaker) for me)"
    r"|(?:do|does) not (?:agree with|appeal to|interest) me)\b|\w+(?: \w+)? over \w+(?: \w+)?,? (?:any day|every time|always)"
)


def _taste_as_object(text: str) -> list[Finding]:
    return [Finding(statement(text), "preference")] if _TASTE_AS_OBJECT.match(text) else []
