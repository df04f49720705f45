"""Splits a sentence into clauses, however it is punctuated, and restores dropped subjects."""

import re
from dataclasses import dataclass, replace

from . import lexicon, things
from .lexicon import ADVERB, NUMBER, QUESTION_WORDS, either, pattern, with_article, word_set
from .phrases import split_subject
from .spelling import spell_out
from .vocabulary import COMPANIONS, PASSING, POINTING, TASTE_VERBS, TRAIT_PHRASES, TRAITS

_FILLER = either("""
    ok okay oh ah ahh so well and but also plus btw fyi ps p.s. anyway anyways actually hi hey hello hi_there hey_there hello_there good_morning good_afternoon good_evening
    hiya yo morning um hm hmm ugh lol haha yeah yes yep yup sure right sorry oops wait honestly tbh
    basically personally obviously please thanks thank_you ta cheers great cool nice then though
    because since although for_context for_reference for_the_record for_what_it_is_worth fwiw
    just_so_you_know so_you_know by_the_way heads_up quick_one quick_question quick_update update
    unrelated background context like_I_said as_I_said as_I_mentioned like_I_said_before again
    as_I_said_before as_you_know to_be_clear to_be_honest in_case_it_matters if_it_helps no nope nah
    if_it_matters in_case_it_helps correction side_note one_more_thing just_fyi good_news big_news
    on_top_of_that besides_that apart_from_that in_addition additionally dear_assistant sir madam on_second_thoughts on_second_thought come_to_think_of_it full_disclosure should_have_said fun_fact
    going_forward_you_should_know_that you_should_know_that you_should_know I_should_mention_that I_should_mention I_told_you
    I_already_told_you turns_out reminder just_a_reminder never_mind scratch_that""")
_LEAD_IN = pattern(
    rf"(?:(?!quick \w+ from|(?:hi|hello) from|no (?!I |we |my |our |it |that |the |no |not )|right[- ]hand){_FILLER}(?![\w'-])"
    r"|[^\w\"'`$£€#@]+)*"
)
_TRAILER = either("""
    btw fyi please thanks thank_you lol haha tbh though ok okay by_the_way for_context
    for_the_record for_reference if_that_helps if_that_matters if_it_helps if_it_matters remember
    just_so_you_know even cheers and but so because sadly unfortunately actually obviously""")
_TAIL = pattern(rf"(?:(?<![\w-]){_TRAILER}|[^\w\"'`)%+#\]])$")
_AUX = either("am is are was were do does did can could will would should shall have has")
_ASKER = either("I we you it there they he she that this my our the a an anyone")
_ASKING = (
    rf"(?:{either(QUESTION_WORDS - {'when', 'whether'})}\b|when {_AUX}\b"
    rf"|(?!have (?:a|an|the|my)\b|am an?\b|do (?:it|that|this|the|a)\b){_AUX} {_ASKER}\b"
    r"|any (?:\w+ )?(?:ideas?|tips?|advice|suggestions?|thoughts|rec\w+|chance|way|good)\b)"
)
_QUESTION = pattern(_ASKING)
_SUBJECT = r"(?:I|we|my|our|it is|that is|he|she|they|there is|you)\b"
_JOIN = pattern(
    r"\s*(?:[,;(]|\)|:(?=\s)|\s[-–]+\s|—|\.{2,}|…)\s*(?:(?:and|but|so|because)\s+)?"
    r"|\s+(?:and|but|so|because|since|as(?! of )|though|although|plus|btw|fyi|lol|anyway|&)\s+"
    rf"|\s+(?=(?:how (?:do|can|should|would|much|many|long|to)|what (?:is|are|should|would|do|can)"
    rf"|(?:can|could|would) you|(?:should|can) I|any (?:ideas|tips|advice|suggestions)|is there"
    r"|I am an?|my name is|if (?:that|it) (?:helps|matters|changes|makes)|in case)\b)"
)
_STARTS_CLAUSE = pattern(
    rf"(?:{_FILLER} )*(?:{_SUBJECT}|{_ASKING}|if\b|(?:please|always|never|do not|from now on"
    r"|remember|forget|no need|just|let us|in case|not sure)\b)"
)
# Verbs that are read as "I ..." when they open a clause, since nobody gives them as orders.
STATIVE = (TASTE_VERBS - {"avoid", "stand", "bear", "value", "prioritise", "prioritize"}) | word_set(
    "live own teach work drive"
)
_SHARING_SUBJECT = STATIVE | word_set("am have speak use run study avoid play manage commute eat cook")
_REQUEST_VERBS = word_set("""
    give tell show write make help explain suggest recommend keep list find draft use send need want
    put sign answer reply stop skip leave""")
_OPENING_STATE = pattern(
    r"(?:based|located|settled|living|working (?!now|fine|again)|studying|learning|training|building|using|born|originally"
    r"|(?:shooting|running|driving|renovating|restoring|moving|switching|starting) |doing (?:an?|my) |on (?:an? |the )?\S+(?: \S+){0,2}$"

    r"|new to|(?:not )?(?:keen on|fond of|into)|not a (?:\w+ )?fan|no longer|\d\d years old)\b"
)
_OPENING_HABIT = pattern(r"am |live (?:in|near|with|alone)|work (?:at|for|as|in|from)|(?:own|drive) an? |teach (?!me|us)")
_OPENING_EVENT = word_set("""
    transfer rename pass sign launch hand retrain rescue marry accept land take pick finish
    move relocate switch start join quit leave sell buy get adopt upgrade swap trade graduate grow
    retire change ditch stop give go become turn migrate replace cancel drop""")


@dataclass(frozen=True)
class Clause:
    text: str  # spelled out, without fillers at either end
    quote: str  # as it was typed
    lead_in: str = ""  # the conjunction and fillers before it
    is_question: bool = False


def tidy(text: str) -> str:
    text = " ".join(text.split())
    while tail := _TAIL.search(text, max(0, len(text) - 24)):
        text = text[: tail.start()]
    return text


def without_lead_in(text: str) -> str:
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :] if lead_in else text


def split(sentence: str) -> list[Clause]:
    text, origins = spell_out(sentence)
    clauses: list[Clause] = []
    start, joint, subject = 0, "", ""
    for join in [*_JOIN.finditer(text), None]:
        end = join.start() if join else len(text)
        before = without_lead_in(text[start:end])
        inherited = _shared_subject(subject + before, join) if join else ""
        if join and not (before and (inherited or _is_boundary(before, join))):
            continue
        if body := tidy(before):
            is_question = not subject and bool(_QUESTION.match(body))
            body = subject + body if subject or is_question else _with_subject(body)
            quote = sentence[origins[end - len(before)] : origins[end]].strip()
            lead_in = joint + text[start : end - len(before)]
            clauses.append(Clause(body, quote, lead_in.lower(), is_question))
        if join:
            start, joint, subject = join.end(), join[0], inherited
    if clauses and sentence.rstrip(" !").endswith("?") and not _is_statement(clauses):
        clauses[-1] = replace(clauses[-1], is_question=True)
    return clauses


def _is_statement(clauses: list[Clause]) -> bool:
    """Whether the last clause is an aside that follows the question which the mark belongs to."""
    return not clauses[-1].is_question and any(clause.is_question for clause in clauses[:-1])


def _shared_subject(before: str, join: re.Match[str]) -> str:
    """The subject of "... and work at Acme", when it is the one of the clause before."""
    after = join.string[join.end() :]
    subject = re.match(r"(I|[Ww]e) ", _with_subject(before))
    if pattern(r"do not (?:use|run)" if "and" in join[0] else r"(?:do not )?(?:use|run|avoid|play|speak)").match(after):
        return ""  # more likely an order
    verb = re.match(rf"(?:{ADVERB} )?(?:do not |can not )?(\w+)(?: (?!(?:it|them|that)\b)|(?<=ed)\b)", after)
    if not subject or not verb or re.search(r"\b(?:to|that|who|when|if|can) \w+ ", before[-40:]):
        return ""
    word = verb[1].lower()
    moved = lexicon.is_past(word) and lexicon.lemma(word) in _OPENING_EVENT
    return subject[0] if word in _SHARING_SUBJECT or moved else ""


def _is_boundary(before: str, join: re.Match[str]) -> bool:
    joint, after = join[0].strip().lower(), join.string[join.end() :]
    last = before.rsplit(" ", 1)[-1].lower()
    if joint in {"", ","} and (PASSING.fullmatch(before) or _TIME_ALONE.match(before)):
        return False
    if not joint:  # a run-on sentence, unless the second part is the object of the first
        return last not in _TAKES_CLAUSE and last not in lexicon.FUNCTION_WORDS - {"now", "it"}
    if joint in {"and", "&"} and pattern(r"(?:my \w+(?: \w+)?|\w+)$").match(before):
        if not after.startswith("I am "):  # "my wife and I"
            return False
    if joint[0] == ":" and _FIELD_LABEL.match(before):
        return False
    if joint[0] in ";:—–-.…" or joint in {"btw", "fyi", "lol", "anyway"} or joint.endswith("so"):
        return joint != "so" or not lexicon.classes(after.split(" ")[0]) & {"ADJ"}
    if _STARTS_CLAUSE.match(after) and not pattern(r"(?:which|who) (?!\w+ (?:I|you)\b)").match(after):
        is_noun_phrase = pattern(r"(?:my|our) ").match(after) and joint in {"and", "as", "since"}
        return not is_noun_phrase or split_subject(re.split(r",| and I ", after)[0]) is not None
    first = after.split(" ")[0].lower()
    if joint in {"as", "since", "(", ")"}:
        return False
    if _with_subject(before).lower().startswith(("i ", "we ", "my ", "our ")):
        opening = without_lead_in(after)
        if pattern(r"(?:the|this) ").match(opening) and _has_own_verb(opening):
            return True
        if _opens_with_verb(opening) and not pattern(r"\b(?:that|who|which|to) ").search(before):
            return True
    if first in _REQUEST_VERBS and (joint[0] == "," or _with_subject(before).startswith("I ")):
        return True
    part = tidy(after.split(",")[0])
    opens = _with_subject(part).startswith("I ") or _is_remark(part)
    return joint[0] == "," and (opens or _has_own_verb(after) or _is_aside(before, after))


def _opens_with_verb(text: str) -> bool:
    """Such as "cannot remember ..." or "voted for ...", whose subject is left out."""
    opening = pattern(rf"(?:{ADVERB} )?(\w+) (\w+)").match(text)
    if not opening or opening[1].lower() in {"called", "named", "based", "located", "counted", "is"}:
        return False
    takes_object = opening[2].lower() in lexicon.FUNCTION_WORDS
    return opening[1].lower() in lexicon.AUXILIARIES or (lexicon.is_past(opening[1]) and takes_object)


def _is_remark(text: str) -> bool:
    """Such as "loving it so far" or "finally unpacked", tacked on to a statement."""
    remark = pattern(rf"(?:{ADVERB} )?(\w+)( .*)?").match(text)
    if not remark or remark[1].lower() in {"called", "named", "including", "counted", "running"}:
        return False
    is_verb = lexicon.is_gerund(remark[1]) or lexicon.is_past(remark[1])
    return bool(PASSING.search(text) or (is_verb and POINTING.match((remark[2] or " it")[1:])))


_TIME_ALONE = pattern(r"(?:yesterday|last \w+|\w+ \w+ ago|these days|nowadays|(?:from|as of|starting) (?:today|tomorrow|now(?: on)?))$")
_FIELD_LABEL = pattern(r"(?:my )?(name|job|role|location|city|email|time ?zone|company|phone|car|diet)$")
_TAKES_CLAUSE = word_set("""
    know say said says saying think thinks pretend imagine suppose assume remember forget wonder
    with wondering ask asked tell told understand learn see sure idea explain wish write translate""")


def _has_own_verb(text: str) -> bool:
    opening = lexicon.words(text.split(",")[0].lower())[:6]
    for word in opening[1:]:
        if word in {"that", "which", "who", "and", "or"} or opening[0] in {"which", "who", "or"}:
            return False
        if word in lexicon.AUXILIARIES or word in {"live", "lives", "means", "goes", "starts"}:
            return True
    return False


def _is_aside(before: str, after: str) -> bool:
    """A fragment such as "nurse here," or "wrong table," stands apart from what follows it."""
    if _QUESTION.match(before) or pattern(r"(?:my|our|when|whenever|if|by|for|in|as|from|every|going)\b").match(before):
        return False
    if before.lower().startswith(("i ", "we ")):
        return after.rstrip().endswith("?") and "," not in after
    return len(before.split()) <= 3 and not before.startswith("I ") and len(after.split()) > 2


def _with_subject(text: str) -> str:
    opening = pattern(rf"((?:{ADVERB} )*)([\w'-]+)(.*)").match(text)
    if not opening:
        return text
    adverbs, word, rest = opening[1].lower(), opening[2].lower(), opening[3]
    lowered = adverbs + word + rest
    label, colon, entry = text.partition(": ")
    if colon and (field := _FIELD_LABEL.match(label)):
        return f"my {field[1].lower()} is {entry}"
    if both := pattern(r"(?!.* (?:broke|split) up)(?:(?:my \w+ )?\w+ and I|me and (?:my|the) \w+(?: (?-i:[A-Z])\w+)?) (.*)").match(text):
        return f"we {both[1]}"
    if fronted := pattern(r"(.{2,40}) is where (I (?:live|work))$").match(text):
        return f"{fronted[2]} {'in' if fronted[2].endswith('live') else 'at'} {fronted[1]}"
    if fronted := pattern(r"(now|these days|nowadays|currently),? ((?:I|we|my|our) .*)").match(text):
        return f"{fronted[2]} {fronted[1].lower()}"
    if pattern(r"no longer (?!an? )").match(text) and lexicon.is_base_verb(text.split()[2]):
        return f"I {lowered}"
    trait = word in TRAITS or TRAIT_PHRASES.match(word + rest)
    if pattern(r"(?:big |huge )fan |(?:\w+ )?(?:mum|mom|dad|mother|father|parent) (?:of|to) ").match(text) and word not in {"a", "my"}:
        return f"I am a {lowered}"
    if adverbs == "now " and word in {"at", "in", "on", "with"}:
        return f"I am {word}{rest} now"
    if home := pattern(r"(\w+(?: \w+)?) is (?:now )?(?:my )?home(?: now| these days)?$").match(text):
        return f"I live in {home[1]} now" if lexicon.is_name(home[1].split()[0]) else text
    if _OPENING_STATE.match(word + rest) or (trait and pattern(_AFTER_TRAIT).search(text)):
        return f"I am {lowered}"
    if (word == "been" and not pattern(r" an? (?:\w+ )?(?:while|day|week|year|road|ride|journey|time)").match(rest)) or pattern(r"(?:have|got) (?:an?|\d+|two|three) (?!good|great|nice|lovely|look|go\b)").match(text):
        return f"I have {lowered.removeprefix('have ')}" if word != "got" else f"I {lowered}"
    is_order = adverbs.strip() in {"always", "never"} or pattern(r" (?:out|through)\b").match(rest)
    is_taste = word in TASTE_VERBS & STATIVE - {"like"} and not pattern(r" (?:and|is|should|the|all|for|me|to (?:hear|see|know))\b|,").match(rest)
    if not is_order and (is_taste and "much" not in adverbs or _OPENING_HABIT.match(word + rest)):
        return f"I {lowered}"
    if lexicon.is_past(word) and lexicon.lemma(word) in _OPENING_EVENT and rest:
        return f"I {lowered}"
    if pattern(r"can not (?:stand|abide|bear|eat|have|drink)|do not (?:like|eat|drink|own|have)").match(text):
        return f"I {lowered}"
    if here := pattern(r"(?:an? )?((?:[\w'-]+ ){1,9}?)(?:here|speaking|by trade|by profession)(,.*)?$").match(text):
        title = re.split(r" (?:at|in|from|with|of|for) ", here[1])[0]
        if _is_title(title):
            return f"I am {with_article(here[1].strip())}{here[2] or ''}"
        if title.istitle() and not lexicon.classes(title.split()[-1]) and len(title.split()) < 3:
            return f"my name is {title}"
    if pattern(r"(?:[\w-]+ ){1,2}(?:allergy|intolerance)(?: here)?$").match(text) and word not in lexicon.FUNCTION_WORDS:
        return f"I have {with_article(text.removesuffix(' here'))}"
    if asker := pattern(r"(?:\w+ ){0,2}(?:question|one) from (an? [\w -]{3,40})").match(text):
        return f"I am {asker[1]}"
    if cleft := pattern(r"(\S+(?: \S+){0,2}) is (?:what|(?:an?|the|another) (?:\w+ ){1,2}?)(?:that )? ?((?:I|we) (?:\w+ly )?(?:speak|use|drive|play|teach|prefer|own|have))\b(.*)").match(text):
        return f"{cleft[2]} {cleft[1]}{cleft[3]}" if word not in lexicon.PRONOUNS else text
    if (inverted := pattern(r"(\S+(?: \S+){0,2}?) is (?:now )?((?:my|our) (?!thing|favou?rite$)\w+(?: \w+){0,2}?)( now| these days)?$").match(text)) and lexicon.is_name(opening[2]) and (not lexicon.classes(word) or things.head_noun(inverted[2]) in COMPANIONS or " " in inverted[1]):
        return f"{inverted[2]} is {inverted[1]}{inverted[3] or ''}"
    if pattern(r"the (?:car|van|laptop|phone|house|flat|dog|cat) is (?:an? |called )").match(text):
        return f"my {text[4:]}"
    if place := pattern(r"(?:writing|greetings|hello|hi|calling|messaging) from (?-i:([A-Z]\w+(?: [A-Z]\w+)?))").match(text):
        return f"I am in {place[1]}"
    if pattern(r"back (?:on|at|in|with) ").match(text) and lexicon.is_name(text.split()[2]):
        return f"I am {text[5:]}"
    if pattern(r"(?:all |the )(?:my |our |name is )|home is ").match(text):
        return pattern(r"^all |^the(?= name)").sub(lambda it: "" if it[0][0] in "aA" else "my", text).replace("home is", "I live in", 1)
    if tenure := pattern(rf"(?:{NUMBER}\+? years (?:now )?as (an? .+)|(?:proud )?owner of (an? .+))").match(text):
        return f"I am {tenure[1]}" if tenure[1] else f"I own {tenure[2]}"
    if pattern(r"new (?:\w+ ){1,2}is ").match(text):
        return f"my {lowered}"
    if pattern(r"(?:wheelchair|screen ?reader) user").match(text):
        return f"I am a {text}"
    if caller := pattern(r"(?:it is|this is|here is) (?-i:([A-Z][a-z]+(?: [A-Z][a-z]+)?))( from| here| again| speaking|$)").match(text):
        is_caller = caller[2] or (word != "it" and not lexicon.classes(caller[1]))
        return f"my name is {caller[1]}" if is_caller else text
    if relative := pattern(r"the (\w+(?: \w+)?) (?:that |where )?(?:I|we) (?:work (?:for|at)|use|drive|own|have|run|live in|go to) (is .*)").match(text):
        return f"my {relative[1]} {relative[2]}"
    noun = word.removesuffix("'s")
    if (noun in COMPANIONS or noun == "name") and pattern(r" (?:name )?is\b").match(rest):
        return f"my {lowered}"
    return _without_opener(text)


def _without_opener(text: str) -> str:
    """Drops a few words of chatter before the subject, as in "long story short I am a vet"."""
    opened = pattern(r"((?:[a-z'-]+ ){1,5}?)((?:I|we) (?:also |now )?(?:am|are|have|live|work|prefer|moved|speak|own|run|teach|drive) .*)").match(text)
    if not opened or PASSING.search(opened[1]) or _SETS_A_SCENE.search(opened[1]):
        return text
    opener = opened[1].lower().split()
    embeds = _TAKES_CLAUSE | QUESTION_WORDS | lexicon.AUXILIARIES | lexicon.DETERMINERS
    return text if embeds.intersection(opener) or lexicon.is_base_verb(opener[0]) and "NOUN" not in lexicon.classes(opener[0]) else opened[2]


_SETS_A_SCENE = pattern(r"\b(?:if|unless|that|probably|maybe|perhaps|once|while|whenever|time|\w+s|\w+thing|all|not)\b")


_AFTER_TRAIT = r"^\S+(?: (?:free|handed|intolerant|blind))?(?:$| (?:to|here|house\w*|family|since|for \d|now)\b)"


def _is_title(phrase: str) -> bool:
    found = phrase.lower().split()
    if any(word in lexicon.FUNCTION_WORDS | {"means"} for word in found) or lexicon.classes(found[-1]) == {"ADJ"}:
        return False
    if found[-1] in {"weather", "winter", "summer", "error", "number", "answer", "water", "better"}:
        return False
    return found[-1] in COMPANIONS or found[-1].endswith(
        ("er", "or", "ist", "ian", "ant", "ent", "man", "nurse", "dev", "chef", "wife", "ic", "ee", "ect", "ary", "smith", "grad")
    )
