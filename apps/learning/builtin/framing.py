"""Which sentences of a thread the user says in earnest: not pasted, supposed or acted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apps.language.sentences import sentence_spans
from apps.learning.proposals import Utterance
from apps.learning.speech import own_words

from . import clauses, pretence
from .clauses import Clause
from .lexicon import either, pattern
from .meaning import Meaning

# People state facts about themselves at the start or the end of a long message.
_EDGE_CHARACTERS = 4000
_EDGE_SENTENCES = 20
_LONGEST_SENTENCE = 700
_TURNS_A_SUPPOSITION_LASTS = 2

_ASKS_FOR_TEXT = pattern(r"\b(?:paste|send (?:it|me the|over)|share the|drop it)\b")
_EDITS = either("""
    translate proofread summarise summarize rewrite reword edit check fix shorten tidy polish
    tighten critique review rate grade improve condense simplify analyse analyze who_wrote
    who_said""")
_WRITINGS = either("""
    diary letter postcard novel book poem lyrics article review post comment thread bio profile
    advert listing transcript excerpt passage paragraph essay""")
_NO_AFTERWORD = r"(?!\s{0,8}(?:btw|also|by the way|fyi))"
# A line after which the rest of the message is material to work on.
_HEADS_A_PASTE = pattern(rf"""
    \b(?:(?:wrote|sent(?: me| us)?(?: this)?|said|posted|below)[.:]?|{_EDITS} th(?:is
    |ese)\b.{{0,60}})
    [ ]{{0,8}}\n|^(?:\w+ ){{0,3}}{_EDITS}\b.{{0,100}}\n{_NO_AFTERWORD}
    |(?<!remember )\b(?:this|these|the following
    |(?<!my ){_WRITINGS})\b.{{0,80}}\n(?=\s{{0,8}}\n){_NO_AFTERWORD}
    |\n(?=dear \w|(?:hi|hello|hey) \w+,? *\n)""")
_FRESH_START = pattern(r"\W|(?-i:[A-Z])|(?:i|im|my|we|our|and|but|btw|also|please|always|never)\b")
_CONDITION = pattern(r"""
    (?:what )?if (?!(?:that|it|this) (?:helps|matters|changes|makes))|unless(?! I say)
    |(?:maybe|perhaps|I wish)\b""")
# After a colon, "I" is the user only if the words before it lead up to something of their own.
_OWN_HEADINGS = either("""
    about_me about_us about_myself intro intros context background info details situation setup
    news update change correction wrong note reminder memory fyi rule preference request favour
    favor help question q problem issue tip advice ideas recs plan thing confession here first
    again""")
_LEADS_TO_OWN = pattern(rf"""
    (?:I|we|you (?:have|are|got|were|mis\w+))\b
    |(?:my|our) (?!.*\b(?:messaged?|text(?:ed)?|email(?:ed)?|posted|note|letter)\b)
    |.*\b{_OWN_HEADINGS}\b""")
_HANDLES_TEXT = pattern(r"""
    \b(?:this|these|gramma\w+|spelling|voice|tense|quiz|riddle|lyrics?|quote|sentence|example
    |some(?:one|body)|messaged|texted|emailed|posted)\b""")
_REPORT = pattern(r"""
    (?<!\bI )(?<!have )(?<!\bI am )(?<!\bto )(?<!\bas )(?<!should )
    \b(?:says?|said|saying|wrote|claims?|claimed|told me|thinks|goes like|where I|translate
    |(?:starts?|begins?|ends?) with|tell (?!me\b|you\b)\w+|let (?!me\b|us\b)\w+(?: \w+)? know)\b""")


@dataclass(frozen=True)
class Sentence:
    text: str
    clauses: tuple[Clause, ...]


@dataclass(frozen=True)
class Turn:
    """One of the owner's messages, cut down to what they say in earnest."""

    utterance: Utterance
    sentences: tuple[Sentence, ...]
    prompt: str = ""  # what the assistant had just said
    set_aside: str = ""  # why a part of it does not count

    @property
    def clauses(self) -> list[Clause]:
        return [clause for sentence in self.sentences for clause in sentence.clauses]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def own_sentences(text: str) -> list[str]:
    own = own_words(text)
    if heading := _HEADS_A_PASTE.search(own[:_EDGE_CHARACTERS]):
        own = own[: heading.end()]
    if len(own) > 2 * _EDGE_CHARACTERS:
        own = own[:_EDGE_CHARACTERS] + "\n" + own[-_EDGE_CHARACTERS:].partition(". ")[2]
    spans = sentence_spans(own)
    if len(spans) > 2 * _EDGE_SENTENCES:
        spans = spans[:_EDGE_SENTENCES] + spans[-_EDGE_SENTENCES:]
    return [
        part[:_LONGEST_SENTENCE] for start, end in spans for part in _around_gaps(own[start:end])
    ]


def _around_gaps(sentence: str) -> list[str]:
    """A quote may not span a blanked quotation, and what follows one must start afresh."""
    first, *later = (part.strip() for part in sentence.split(" " * 6) if part.strip())
    return [first, *filter(_FRESH_START.match, later)]


def turns(utterances: Sequence[Utterance], meaning: Meaning, *, only_new: bool) -> Iterator[Turn]:
    """The owner's messages and comments. Earlier ones still decide whether a game is on."""
    playing, supposing, prompt = False, 0, ""
    others = {it.name.lower() for it in utterances if it.role == "user" and not it.by_owner}
    for utterance in utterances:
        if utterance.role == "assistant":
            prompt = utterance.text[-_LONGEST_SENTENCE:]
            playing = playing or bool(pretence.NARRATION.search(prompt))
        if utterance.role not in {"user", "feedback"} or not utterance.by_owner:
            continue
        supposing = max(0, supposing - 1)
        earnest: list[str] = []
        reason = ""
        for sentence in own_sentences(utterance.text):
            plain = sentence.replace("’", "'")
            if pretence.IN_EARNEST.search(plain):
                playing, supposing = False, 0
            elif pretence.opens_a_game(plain, meaning):
                playing = True
            elif not (playing or supposing) and (mark := pretence.SUPPOSITION.match(plain)):
                supposing, end = _TURNS_A_SUPPOSITION_LASTS, mark.end("before")
                earnest += [sentence[:end]] if sentence[end] in ",;" else []
            if pretence.DISOWNED.search(plain):
                earnest, supposing = [], 1
            if utterance.role == "user" and (playing or supposing):
                reason = "role_play" if playing else "hypothetical"
            else:
                earnest.append(_without_address(sentence, others))
        if _ASKS_FOR_TEXT.search(prompt[-120:]) and _is_prose(earnest):
            earnest, reason = [], "pasted"
        if utterance.is_new or not only_new:
            yield Turn(utterance, tuple(map(_parse, earnest)), prompt, reason)
        prompt = prompt if utterance.role == "feedback" else ""


def _without_address(sentence: str, names: set[str]) -> str:
    """In "this is our shop, Ann", Ann is who is being spoken to."""
    said, comma, last = sentence.rpartition(", ")
    return said if said and comma and last.rstrip(".!").lower() in names - {""} else sentence


def _is_prose(sentences: list[str]) -> bool:
    return len(sentences) > 1 and sentences[0][0].isupper()


def _parse(sentence: str) -> Sentence:
    return Sentence(sentence, tuple(clauses.split(sentence)))


def asserted(sentence: Sentence) -> Iterator[Clause]:
    """The clauses before any condition or reported speech, which covers the rest."""
    before = ""
    for clause in sentence.clauses:
        if _CONDITION.match(clause.text) or _is_introduced(clause, before):
            return
        yield clause
        before = clause.text
        if _REPORT.search(clause.text) or (clause.is_question and " if " in clause.text):
            return


def _is_introduced(clause: Clause, before: str) -> bool:
    """Whether the clause is material that the one before hands over, as in "fix this: I has"."""
    if ":" in clause.lead_in:
        return bool(before) and not _LEADS_TO_OWN.match(before)
    return "- " in clause.lead_in and bool(_HANDLES_TEXT.search(before)) and before[:2] != "I "
