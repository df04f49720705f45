"""Orders that are meant to last: "from now on ...", "never ...", "whenever I ask ..."."""

from collections.abc import Iterator
from dataclasses import replace

from . import identity, lexicon, styles
from .clauses import Clause, tidy, without_lead_in
from .findings import Finding, split_old_value, statement
from .framing import Sentence
from .lexicon import ADVERB, either, pattern
from .vocabulary import PASSING

_OCCASIONS = either("""
    chat chats conversation conversations answer answers reply replies response responses message
    messages time session sessions thread threads request requests""")
_FROM_NOW = pattern(
    r",? ?\b(?:from (?:now|here|today|this point)(?: on(?:wards?)?(?: out)?| forward)|from now"
    r"|(?:going|moving) forwards?|in (?:the )?future|henceforth|by default|in general|permanently"
    r"|as a (?:general )?rule|for good|for (?:all )?future \w+|next time|at all times|ever again"
    r"|(?:an? )?(?:standing|general|permanent|house|new|ground) (?:rule|instruction|preference|request"
    r"|thing|order))\b[,:]?"
)
_EVERY_TIME = pattern(
    rf"\b(?:always|never(?! mind)|(?<!you )(?<!have )(?<!best )ever|whenever|any ?time|any ?more|no more|default to|(?:the|my) default"
    rf"|(?:every|each|all|any)(?: single| of)?(?: your| our| my| future| other)* {_OCCASIONS}"
    rf"|(?:all|any of) (?:my|our|your) \w+s|(?:any|every|all) \w+ you|(?:everything|anything) (?:you|I)|whatever you|unless I (?:say|tell|ask)|(?:every|each|all) \w+ (?:should|must)|how I (?:\w+ )?(?:like|want|prefer) (?:it|things|them)|(?:goes|applies) (?:for|to) everything|not just (?:this|now|today))\b"
)
_OCCASION = pattern(
    r"(?:when(?:ever)?|any ?time|every time|each time|if(?! you (?!are (?:not |un)sure|do not know|can not|use|quote|make|give))) (?:I (?:ever )?(?:ask|send|paste|share|give"
    r"|request|mention|upload|want|need)|you(?: are)? (?!were|said|did|can\b|could|have\b|do not mind|"
    r"know|get a|think|want|need|like)\w+|(?<!if )\w+ing)\b"
)
_FOR_A_TOPIC = pattern(
    r"(?:((?:for|in|on|with) [^,]{3,40}?),? (?=always |never )"
    r"|((?:for|in|on|with) (?:any|all|every) [^,]{3,40}?),? (?=assume|use|keep|give|do not|include))(.*)"
)
_POLITE = pattern(
    r"(?:(?:can|could|would|will) you|I (?:\w+ )?(?:want|need|like|prefer) (?:it if |that )?you(?: to)?"
    r"|I would rather you|you (?:should|must|need to|can|are to)|make sure (?:to|you)|be sure to"
    r"|remember to|try to|please|just|kindly|let us) "
)
_ORDER = pattern(rf"(?:{ADVERB} )*(do not |no more |no |stop )?(?:ever )?([\w-]+)(.*)")
_WISH = pattern(r"(?:I|we) (?:\w+ ){0,2}(?:want|need|like|prefer|expect)\b")
_REFERS_BACK = pattern(r"(?:always |never |do not (?:ever )?)?(?!keep it|make it)\w+ (?:it|them|that|those)\b")
_NOT_ORDERS = pattern(r"(?:never (?:mind|again|heard|been|seen|knew|thought|had|tried)|do not (?:know|worry|get it)|thank|do (?:you|I|we|they)\b|let me know|no (?:worries|problem)|(?:never|do not(?: ever)?) (?:give up|quit|change|stop|lose|let)|.*\byourself\b)")


def order_in(text: str) -> str:
    """The clause as a bare imperative, or nothing when it is not one."""
    text = without_lead_in(text) if not text.lower().startswith("no ") else text
    while polite := _POLITE.match(text):
        text = pattern(r"^not ").sub("do not ", text[polite.end() :])
    order = _ORDER.match(text)
    if not order or _NOT_ORDERS.match(text) or not (order[3] or order[1]):
        return ""
    if lexicon.words(order[3])[:1] in (["is"], ["are"], ["was"], ["has"]):
        return ""
    is_verb = lexicon.is_base_verb(order[2]) or order[2].lower() in {"be", "do"}
    return text if is_verb or order[1] else ""


def read_instructions(sentences: tuple[Sentence, ...], *, complaint: bool) -> Iterator[Finding]:
    """In a `complaint` about an answer, an order holds for later answers without saying so."""
    tasks = [it for sentence in sentences for it in sentence.clauses if _is_task(it)]
    for index, sentence in enumerate(sentences):
        whole = " ".join(f"{clause.lead_in} {clause.text}" for clause in sentence.clauses)
        following = [it for after in sentences[index + 1 : index + 2] for it in after.clauses[:1]]
        widened = any(map(_only_sets_scope, [*sentence.clauses, *following]))
        condition = ""
        for position, clause in enumerate(sentence.clauses):
            text = tidy(_FROM_NOW.sub(" ", clause.text))
            if _OCCASION.match(text):
                condition, text = _split_condition(text)
            elif fronted := _FOR_A_TOPIC.match(text):
                condition, text = fronted[1] or fronted[2], fronted[3]
            marked = _FROM_NOW.search(clause.text) or _EVERY_TIME.search(clause.text)
            lasting = bool(marked or widened or condition or _OCCASION.search(text))
            if not text or _only_sets_scope(clause) or _is_for_now(whole, text):
                continue
            order = order_in(text)
            if order and _is_about_a_draft(order, sentences[:index]):
                continue
            if clause.is_question and not (order and lasting):
                continue
            if order and position and _REFERS_BACK.match(order) and not condition:
                reason = sentence.clauses[position - 1].text
                if lasting and not reason.startswith("I "):
                    yield Finding(statement(f"{reason}, so {order}"), "preference", quote=sentence.text)
            elif order and (lasting or complaint or _shapes_answers(order, alone=not tasks)):
                yield _rule(f"{condition}, {order}" if condition else order, sentence, clause, condition)
            elif lasting and _WISH.match(text) and (_FROM_NOW.search(whole) or condition):
                yield _rule(f"{text} {condition}", sentence, clause, condition)
            elif widened and _is_how_they_like_it(text):
                yield _rule(text, sentence, clause, condition)
            elif _is_verbless_rule(clause, text, lasting, alone=not tasks):
                yield _rule(text, sentence, clause, condition)


def _is_about_a_draft(order: str, earlier: tuple[Sentence, ...]) -> bool:
    """After "write a toast", "never mention his ex" is about that toast."""
    drafting = any(pattern(r"\b(?:write|draft|compose)\b").search(it.text) for it in earlier)
    return drafting and bool(pattern(r"\b(?:he|she|him|his|her|it|the)\b").search(order))


def _is_for_now(sentence: str, clause: str) -> bool:
    sentence = pattern(r"\bnot (?:just |only )?(?:for |in )?(?:this|today|now)\b ?\w*|from today").sub("", sentence)
    return bool(PASSING.search(sentence) and not _FROM_NOW.search(sentence)) or bool(
        pattern(r"\b(?:in|for) this (?:chat|one|story|poem|email|draft|list|essay)\b").search(clause)
    )


def _split_condition(text: str) -> tuple[str, str]:
    condition, comma, rest = text.partition(", ")
    if comma:
        return condition, rest
    tokens = text.split()
    for index in range(4, len(tokens) - 1):
        starts = tokens[index].lower() in _ORDER_OPENERS and tokens[index - 1] not in {"to", "a", "the"}
        if starts:
            return " ".join(tokens[:index]), " ".join(tokens[index:])
    return text, ""


_ORDER_OPENERS = lexicon.word_set("""
    always never please just give use make keep put show include add assume do skip leave write
    reply answer start""")


def _only_sets_scope(clause: Clause) -> bool:
    """ "That goes for every reply" makes the order beside it a lasting one."""
    rest, marks = _FROM_NOW.subn("", clause.text)
    rest, more = _EVERY_TIME.subn("", rest)
    filler = {"everything", "go", "otherwise", "write", "default", "apply", "mean", "rule", "remember", "do", "make", "way", "keep", "chat", "like"}
    return bool(marks + more) and not clause.is_question and not pattern(r"(?:I|we|you)\b(?! mean)").match(clause.text) and lexicon.stems(rest) <= filler


def _is_task(clause: Clause) -> bool:
    order = order_in(clause.text)
    return bool(clause.is_question or order) and not _shapes_answers(order, alone=True)


def _shapes_answers(order: str, *, alone: bool) -> bool:
    """An order about answers in the plural, or to stop a habit, is about more than this one."""
    if pattern(r"(?:stop|quit) (?!\w+ing (?:it|this|that)$)\w+ing |address me|refer to me").match(order):
        return True
    if pattern(r"\b(?:this|these|that|it|the|like I)\b").search(order):
        return False
    steers = pattern(r"(?:do not|no|keep|use|avoid|skip|cut|drop|be|stick|only|give me|reply|respond|answer|talk|speak)\b")
    plural = pattern(r"\b(?:answers|replies|responses|explanations)\b").search(order)
    return bool(steers.match(order) and styles.ABOUT_ANSWERS.search(order) and (alone or plural))


def _is_how_they_like_it(text: str) -> bool:
    return bool(pattern(r"it helps (?:me )?(?:when|if) |\w+(?: \w+)? (?:first|only|in \w+)\b").match(text))


def _is_verbless_rule(clause: Clause, text: str, lasting: bool, *, alone: bool) -> bool:
    """Such as "metric only from now on" or "dates should always be day first"."""
    if pattern(r"(?:I|we|it|that|he|she|they|you|there|my|our|\w+ed)\b").match(text):
        return False
    if lasting and pattern(r"\b(?:should|must|needs? to|ha(?:s|ve) to) \w+").search(text):
        return True
    brief = len(text.split()) <= 7 and not set(text.lower().split()) & lexicon.AUXILIARIES
    brief = brief and not pattern(r"\bever$|^always \w+ and").search(text) or text.lower().startswith("no ")
    return lasting and brief and bool(_FROM_NOW.search(clause.text) or styles.choices(text) or (alone and len(text.split()) > 1 and not lexicon.FUNCTION_WORDS & set(text.lower().split())))


def _rule(text: str, sentence: Sentence, clause: Clause, condition: str) -> Finding:
    kept, old = split_old_value(pattern(r",? please\b").sub("", text))
    quote = sentence.text if condition else clause.quote
    if address := identity.form_of_address(kept):
        return replace(address, quote=quote)
    return Finding(statement(kept), "preference", ended=old, quote=quote)
