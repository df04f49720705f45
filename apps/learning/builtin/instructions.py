"""Orders that are meant to last: "from now on ...", "never ...", "whenever I ask ..."."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from . import identity, lexicon, styles
from .clauses import Clause
from .findings import Finding, preference, split_old_value
from .framing import Sentence
from .lexicon import either, pattern, word_set
from .orders import order_in
from .phrases import split_verb, tidy
from .vocabulary import MASK, PASSING, TALK_VERBS

# Says that the order lasts, and is left out of the note.
_FROM_NOW = pattern(r"""
    ,? ?\b(?:from (?:now|here|today|this point)(?: on(?:wards?)?(?: out)?| forward)?
    |(?:going|moving) forwards?|in (?:the )?future|henceforth|by default|in general|permanently
    |as a (?:general )?rule|for good|for (?:all )?future \w+|next time|at all times|ever again
    |unless I (?:say|tell you|ask) otherwise|(?:an? )?(?:standing|general|permanent|house|new
    |ground)
    [ ](?:rule|instruction|preference|request|thing|order))\b(?<!from here)[,:]?""")
_EXCHANGES = either(
    "chat conversation answer reply replie response message time session thread request"
)
# Says that the order lasts, and is part of it.
_EVERY_TIME = pattern(rf"""
    \b(?:always|never(?! mind)|(?<!you )(?<!have )(?<!best )ever|whenever|whatever you
    |any ?time(?! you (?:need|want|like))
    |any ?more|no more|default to|(?:the|my) default|not just (?:this|now|today)
    |(?:every|each|all|any)(?: single| of)?(?: your| our| my| future| other)* {_EXCHANGES}s?
    |(?:all|any of) (?:my|our|your) \w+s|(?:any|every|each|all) \w+ (?:you|should|must)
    |(?:everything|anything) (?:you|I)|(?:goes|applies) (?:for|to) everything
    |how I (?:\w+ )?(?:like|want|prefer) (?:it|things|them))\b""")
_SCOPE_WORDS = word_set(
    "everything go apply mean rule default remember do make write way keep chat like"
)
_WHENEVER = pattern(r"""
    (?:(?:when(?:ever)?|any ?time|(?:every|each) time)
    [ ](?:you(?: are)? (?!were|said|did|can\b|could|have\b|know|get a|think|want|need|like)\w+
    |\w+ing)
    |(?:when(?:ever)?|any ?time|(?:every|each) time|if)
    [ ]I (?:ever )?(?:ask|send|paste|share|give|request|mention|upload|want|need)
    |if you (?:are (?:not |un)sure|do not know|use|quote|make|give))\b""")
_FOR_A_TOPIC = pattern(r"""
    ((?:for|in|on|with) (?:[^,]{3,40}?(?=,? (?:always|never) )
    |(?:any|all|every) [^,]{3,40}?(?=,? (?:assume|use|keep|give|do not|include)))),? (.*)""")
_ORDER_OPENERS = word_set("""
    always never please just give use make keep put show include add assume do skip leave write
    reply answer start""")
_WISH = pattern(r"(?:I|we) (?:\w+ ){0,2}(?:want|need|like|prefer|expect)\b")
_REFERS_BACK = pattern(
    r"(?:always |never |do not (?:ever )?)?(?!keep it|make it)\w+ (?:to |with )?"
    r"(?:it|them|that|those)\b"
)
_NOT_ONLY_NOW = pattern(r"\bnot (?:just |only )?(?:for |in )?(?:this|today|now)\b ?\w*")
_THIS_PIECE = pattern(r"\b(?:in|for) this (?:chat|one|story|poem|email|draft|list|essay)\b")
_ENDS_A_HABIT = pattern(
    r"(?:stop|quit) (?!\w+ing (?:it|this|that)$)\w+ing |(?:do not )?(?:address|refer to) me"
    r"|do not call me"
)
_NAMES_A_HABIT = pattern(r"(?:why do )?you (?:keep \w+ing|always (?:use|add|put|give|end|start))")
_STEERS = either(
    "do_not no keep use avoid skip cut drop be stick only give_me reply respond answer talk speak"
)
_HOW_THEY_LIKE_IT = pattern(r"it helps (?:me )?(?:when|if) |\w+(?: \w+)? (?:first|only|in \w+)\b")
_OBLIGATION = pattern(r"\b(?:should|must|needs? to|ha(?:s|ve) to) \w+")
_LONGEST_VERBLESS_RULE = 7  # words


def read_instructions(sentences: Sequence[Sentence], *, complaint: bool) -> Iterator[Finding]:
    """In a `complaint` about an answer, an order holds for later answers without saying so."""
    alone = not any(_is_task(clause) for sentence in sentences for clause in sentence.clauses)
    complaint = complaint or any(_NAMES_A_HABIT.match(it.text) for it in sentences)
    drafting = False
    for index, sentence in enumerate(sentences):
        following = [it for after in sentences[index + 1 : index + 2] for it in after.clauses[:1]]
        widened = any(map(_only_sets_scope, [*sentence.clauses, *following]))
        for rule in _rules(sentence, widened=widened, alone=alone, complaint=complaint):
            # After "write a toast", "never mention his ex" is about that toast.
            if not (drafting and pattern(r"\b(?:he|she|him|his|her|it|the)\b").search(rule.text)):
                yield rule
        drafting |= bool(pattern(r"\b(?:write|draft|compose)\b").search(sentence.text))


def _rules(sentence: Sentence, *, widened: bool, alone: bool, complaint: bool) -> Iterator[Finding]:
    whole = " ".join(f"{clause.lead_in} {clause.text}" for clause in sentence.clauses)
    from_now = bool(_FROM_NOW.search(whole))
    if MASK.search(sentence.text) or (
        PASSING.search(_NOT_ONLY_NOW.sub("", whole)) and not from_now
    ):
        return
    condition = before = ""
    for clause in sentence.clauses:
        reason, before = before, clause.text
        opened, text = _split_condition(tidy(_FROM_NOW.sub(" ", clause.text)))
        condition = opened or condition
        is_marked = _FROM_NOW.search(clause.text) or _EVERY_TIME.search(clause.text)
        lasting = bool(is_marked or widened or condition or _WHENEVER.search(text))
        order = order_in(text)
        is_plain_question = clause.is_question and not (
            order and (lasting or _ENDS_A_HABIT.match(order))
        )
        if not text or is_plain_question or _only_sets_scope(clause) or _THIS_PIECE.search(text):
            continue
        if reason and order.startswith("no more") and not styles.ABOUT_ANSWERS.search(order):
            continue  # "new washer in, no more drip" tells of a result
        quote = sentence.text if condition else clause.quote
        if reason and not condition and _REFERS_BACK.match(order):
            if lasting and (not reason.startswith("I ") or split_verb(reason[2:])[1] in TALK_VERBS):
                yield _rule(f"{reason}, so {order}", sentence.text)
        elif order and (lasting or complaint or _shapes_answers(order, alone=alone)):
            yield _rule(f"{condition}, {order}" if condition else order, quote)
        elif lasting and _WISH.match(text) and (from_now or condition):
            yield _rule(f"{text} {condition}", quote)
        elif (widened and _HOW_THEY_LIKE_IT.match(text)) or (
            lasting and _is_verbless_rule(text, from_now=from_now, alone=alone)
        ):
            yield _rule(text, quote)


def _split_condition(text: str) -> tuple[str, str]:
    """The occasion and the order in "whenever I ask for code use Python"."""
    if topic := _FOR_A_TOPIC.match(text):
        return topic[1], topic[2]
    if not _WHENEVER.match(text):
        return "", text
    if ", " in text:
        condition, _, order = text.partition(", ")
        return condition, order
    tokens = text.split()
    for index in range(4, len(tokens) - 1):
        if tokens[index].lower() in _ORDER_OPENERS and tokens[index - 1] not in {"to", "a", "the"}:
            return " ".join(tokens[:index]), " ".join(tokens[index:])
    return text, ""


def _only_sets_scope(clause: Clause) -> bool:
    """Such as "that goes for every reply", which makes the order beside it a lasting one."""
    rest = _EVERY_TIME.sub("", _FROM_NOW.sub("", clause.text))
    is_statement = clause.is_question or pattern(r"(?:I|we|you)\b(?! mean)").match(clause.text)
    return rest != clause.text and not is_statement and lexicon.stems(rest) <= _SCOPE_WORDS


def _is_task(clause: Clause) -> bool:
    order = order_in(clause.text)
    return bool(clause.is_question or order) and not _shapes_answers(order, alone=True)


def _shapes_answers(order: str, *, alone: bool) -> bool:
    """An order about answers in the plural, or to stop a habit, is about more than this one."""
    if _ENDS_A_HABIT.match(order):
        return True
    if pattern(r"\b(?:this|these|that|it|the|like I)\b").search(order):
        return False
    is_plural = pattern(r"\b(?:answers|replies|responses|explanations)\b").search(order)
    steers = pattern(rf"{_STEERS}\b").match(order) and styles.ABOUT_ANSWERS.search(order)
    return bool(steers and (alone or is_plural))


def _is_verbless_rule(text: str, *, from_now: bool, alone: bool) -> bool:
    """Such as "metric only from now on" or "dates should always be day first"."""
    if pattern(r"(?:I|we|it|that|he|she|they|you|there|my|our|\w+ed)\b").match(text):
        return False
    said = text.lower().split()
    if _OBLIGATION.search(text):
        return True
    if len(said) > _LONGEST_VERBLESS_RULE or lexicon.AUXILIARIES.intersection(said):
        return False
    is_bare_noun = (
        alone and len(said) > 1 and "," not in text and not lexicon.FUNCTION_WORDS & {*said}
    )
    return from_now or is_bare_noun or bool(styles.choices(text))


def _rule(text: str, quote: str) -> Finding:
    kept, old = split_old_value(pattern(r",? please\b").sub("", text))
    if lexicon.FUNCTION_WORDS.isdisjoint(kept.lower().split()) and not order_in(kept):
        kept = f"I prefer {kept}"
    return replace(identity.form_of_address(kept) or preference(kept, ended=old), quote=quote)
