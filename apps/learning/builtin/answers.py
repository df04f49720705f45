"""Short answers, which state a fact only together with the assistant's question."""

from dataclasses import replace

from apps.language.sentences import sentence_spans

from . import lexicon
from .clauses import Clause
from .lexicon import either, pattern
from .spelling import spell_out

_DETAIL = r"((?:[\w'-]+ ){0,3}?[\w'-]+)"
_KIND_OF = r"(?:what|which) (?:(?:kind|sort|type|make|model|brand|version|breed) (?:and \w+ )?of )?"
_LINK = either("in at for with on as from to")
# A question, and the statement that an answer completes.
_FRAMES = [
    (pattern(question), frame)
    for question, frame in (
        (
            r"what do you do\b(?! (?:when|if|with|about))|your (?:job|occupation|profession|role"
            r"|line of work)\b(?! title)|(?:line|kind|sort) of work",
            "I am a {}",
        ),
        (
            r"(?:what|how) (?:should|shall|do|can|may) I (?:call|address) you"
            r"|who am I (?:speaking|talking)|what name",
            "my name is {}",
        ),
        (
            r"where(?:abouts)? (?:are you(?: based| located| living)?|do you live|is home)\W*(?:$"
            r"|[,?]"
            r"| so| and| at)|(?:which|what) (?:city|town|country|area|region|state"
            r"|part of \w+(?: \w+)?) (?:are|do) you(?! (?:going|visiting|travel|flying|want|head))",
            "I live in {}",
        ),
        (r"where are you from", "I am from {}"),
        (r"where do you work|who do you work for|(?:which|what) company", "I work at {}"),
        (r"how old are you", "I am {}"),
        (r"how old (?:is|are) your (\w+)", "my \\1 is {}"),
        (r"\ballerg(?:y|ies|ic)\b", "I am allergic to {}"),
        (r"dietary (?:\w+)", "my diet is {}"),
        (rf"what (?:is|are) your {_DETAIL} (?:called|named)", "my \\1 is called {}"),
        (
            rf"(?:(?:what|who|when|which) (?:is|are)|tell me|(?:have|get|ask"
            rf"|know)) your {_DETAIL}(?:$|[?,.]| so| and| please)",
            "my \\1 is {}",
        ),
        (
            rf"{_KIND_OF}(?:\w+ ){{0,2}}do you (?:\w+ly )?(drive|speak|teach|play|study|prefer)\b",
            "I \\1 {}",
        ),
        (
            r"what(?: \w+)? are you (studying|learning|building|training for|working on)\?",
            "I am \\1 {}",
        ),
        (r"version of (\w+(?: \w+)?) (?:are|do) you", "my \\1 version is {}"),
        (r"(?:what|which)(?: \w+)? do you (?:\w+ly )?use (for [\w ]{3,30})\?", "I use {} \\1"),
        (r"(?:do you have|have you got) any\b", "I have {}"),
        (r"how many (\w+) do you have", "I have {} \\1"),
        (
            rf"{_KIND_OF}{_DETAIL} (?:do you (?:\w+ly )?(?:have|use|own|run)|are you (?:using|on"
            rf"|running|with|in)|have you got)",
            "my \\1 is {}",
        ),
        (
            rf"(?:who|where|what|how) do you (?:\w+ly )?((?!want|need|mean|think|feel|like|see"
            rf"|get)\w+(?: {_LINK})?)\?",
            "I \\1 {}",
        ),
        (
            r"wh(?:at|ich)(?: \w+)? are you (?:running|using|working)(?: it| this)?(?: on"
            r"| with)?\?",
            "I use {}",
        ),
        (
            r"(?:which|what) (phone|laptop|car|os|operating system|editor|browser|bank"
            r"|time ?zone)\b",
            "my \\1 is {}",
        ),
    )
]
_YES_NO = pattern(
    r"(?:^|[,.:] |and )(do|are) you (?:have )?(?!want|need|mean|like me|sure|ready"
    r"|\w+ing)([^?,]{3,60})\?"
)
_YES = pattern(r"\W*(?:yes|yeah|yep|yup|i do|i am)\b")
_EVASION = pattern(
    r"(?:no(?:ne|thing|pe|t)?|nah|why|rather not|skip|pass|whatever|never ?mind|idk|dunno"
    r"|does ?n.?t"
    r"|do ?n.?t|any\w*|maybe|either|yes|yeah|sure|ok|thanks|prefer not|guess|depends|I)\b"
)
_LONGEST_ANSWER = 9


def completed(clause: Clause, typed: str, prompt: str) -> list[str]:
    """The statements that the answer may make, likeliest first."""
    asked = " ".join(prompt[start:end] for start, end in sentence_spans(prompt)[-2:])
    asked = spell_out(asked)[0]
    if "?" not in asked and not pattern(r"\b(?:tell me|let me know)\b").search(asked):
        return []
    answer = pattern(
        r"^(?:it is|she is|he is|they are|just|only|mostly|mainly|I am(?= (?:in|on) )) "
    ).sub("", clause.text)
    parts = answer.split(", ")
    if len(parts) > 1 and len(parts[1].split()) > 2 and " and " not in parts[1]:
        answer = parts[0]
    if not is_short_answer(replace(clause, text=answer)) or pattern(r"\W*(?:no|nope|nah)\b").match(
        typed
    ):
        return []
    statements = []
    for question, frame in _FRAMES:
        if found := question.search(asked):
            frame = found.expand(frame)
            if frame.startswith("my one "):  # "which one do you have?"
                frame = "I own a {}"
            said = pattern(rf"^{_LINK} ").sub("", answer)
            if frame.endswith(" a {}"):
                frame, said = (
                    frame.replace(" a ", " "),
                    lexicon.with_article(pattern(r"^an? ").sub("", said)),
                )
            statements.append(frame.replace("{}", said))
    return statements


def affirmed(typed: str, prompt: str) -> str:
    """The statement that a bare "yes" makes."""
    question = _YES_NO.search(prompt)
    if not question or not _YES.match(typed) or len(typed.split()) > 3 or " or " in question[2]:
        return ""
    verb = "am" if question[1].lower() == "are" else "have" if " have " in question[0] else ""
    return " ".join(filter(None, ["I", verb, question[2].replace("your ", "my ")]))


def is_short_answer(clause: Clause) -> bool:
    said = clause.text.lower().split()
    has_verb = bool(lexicon.AUXILIARIES.intersection(said))
    return not (
        clause.is_question or has_verb or len(said) > _LONGEST_ANSWER or _EVASION.match(clause.text)
    )
