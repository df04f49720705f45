"""Which sentences of a thread the user says in earnest: not pasted, supposed or acted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apps.core.text.sentences import sentence_spans
from apps.learning.proposals import Utterance
from apps.learning.speech import own_words

from . import clauses
from .clauses import Clause
from .lexicon import either, pattern

# People state facts about themselves at the start or the end of a long message.
_EDGE_CHARACTERS = 4000
_EDGE_SENTENCES = 20
_LONGEST_SENTENCE = 700
_TURNS_A_SUPPOSITION_LASTS = 2

_OPENS = r"(?:^|[,;:.(] ?| - |\b(?:ok|okay|so|now|and|just|please|but|you) )"
_FICTION = either("story novel scene script screenplay sketch skit game campaign poem monologue song")
_PLAY = pattern(
    rf"\b(?:role[- ]?play(?!ing game)(?:(?<!and role-play)\w*)|rp\b|improv (?:game|scene|time)|(?<!out of )in[- ]character"
    rf"|let'?s (?:play|pretend|act|do (?:an? )?(?:improv|scene|mock|debate|skit))|text adventure|dungeon master"
    rf"|(?:i|you)(?:'?ll| will)? play (?:the (?:role|part)|as\b)|you(?:'?ll| will)? (?:play|be) (?:an?|the|my) "
    rf"|i(?:'?ll| will) (?:be|play) (?:an?|the) |act(?:ing)? out|my (?:part|role|persona) (?:is|will be) (?:an? )?(?:made|fict|fake|pretend)|(?:made[- ]up|fictional|imaginary|fake) (?:\w+ )?(?:persona|character|person|customer|profile|identity|bio|user)|(?:speak|talk|answer|reply) as (?:if|though)|mock (?:interview|call|negotiation)|my character\b"
    rf"|you(?:'?re| are) (?:an?|the|my) [^.!?]{{1,50}}(?:and|,|\.) i(?:'?m| am) (?:an?|the|your) "
    rf"|i(?:'?m| am) (?:playing|pretending to be) (?:an?|the|as) |two truths and|you(?:'?re| are)? (?:the )?(?:dm|gm)\b|\blarp"
    rf"|(?:dnd|d&d|rpg|story|game|quest|adventure) time|(?:start|run|begin|continue) (?:an?|the|our) (?:\S+ ){{0,2}}(?:adventure|quest|scene|one-?shot)"
    rf"|(?:interview|interrogate|question) me as|(?:practi[sc]e|rehearse|simulate) (?:an?|the|my) (?:\w+ ){{0,2}}(?:call|interview|conversation|dialogue))"
    rf"|^you(?:'?re| are) (?:now )?(?:an?|the|my) (?!(?:\w+ )?(?:star|legend|life ?saver|genius|gem|best|hero|assistant|expert|ai|bot))"
    rf"|{_OPENS}(?:pretend|act (?:as if|like)|play along|play a game|be my(?! guest))\b|^\*\w[^*]{{3,80}}\*"
)
_SUPPOSITION = pattern(
    rf"{_OPENS}(?:(?<!i )(?:suppose|supposing|imagine|assume|assuming)\b(?! (?:that )?you\b)|what if"
    rf"|(?:let'?s|let us) (?:just )?(?:say|suppose|imagine|assume)|say,? (?:that )?(?:i|i'?m|my|we)\b"
    rf"|picture this|scenario:|for the sake of|for argument|just for fun|take (?:a \w+|someone) like me|quiz me)|\b(?:hypothetical\w*|thought experiment|in theory"
    rf"|in (?:another|my next|a past|a different) (?:life|world|universe|timeline)|in an? (?:alternate|parallel|perfect|ideal|imaginary) \w+|in my (?:dreams?|head|fantasy)|(?:dream|fantasy) (?:life|scenario)|best case|worst case|(?:ten|five|\d+) years from now|i dreamt|i dreamed"
    rf"|(?:in|for) (?:my|the|this|a) {_FICTION}[,:]|as (?:if|though) (?:i|we)|(?:me|it|this|explain) like i(?:'?m| am| was| were)\b|treat me (?:as|like)|from the (?:perspective|point of view|pov)"
    rf"|is (?:this|that) (?:\w+ )?(?:grammatical|correct english|sentence)|in the voice of|(?:write|draft) (?:\w+ ){{0,3}}(?:first[- ]person|monologue)|(?:word|maths?|homework) problem|riddle:|(?:example|sample) sentences?)"
)
_DISOWNED = pattern(
    r"\b(?:(?:all|purely|totally|just|is|it's|its|thats|that's) (?:made[- ]up|fictional|hypothetical)"
    r"|just kidding|only joking|jk|none of (?:this|that) is (?:true|real)|not really true)\b|/s$"
)
_IN_EARNEST = pattern(
    r"\b(?:out of character|ooc|(?:in|back to) (?:real life|reality)|irl|for real|real question"
    r"|(?:end|stop|done with|enough|quit|drop) (?:of )?(?:the |this )?(?:role[- ]?play\w*|game|scene"
    r"|act|pretending)|(?:game|role[- ]?play|scene)(?: is|'?s)? over|break(?:ing)? character"
    r"|seriously though|(?:jok\w+|games?) aside|the real me|back to (?:work|normal|business))\b"
)
_NARRATION = pattern(r"\b(?:your character|in character|roll (?:for|a d\d)|adventurer)\b")
_ASKS_FOR_TEXT = pattern(r"\b(?:paste|send (?:it|me the|over)|share the|drop it)\b")
_HEADS_A_PASTE = pattern(
    r"\b(?:(?:wrote|sent(?: me| us)?(?: this)?|said|posted|below)[.:]?|(?:translate|proofread|summari[sz]e"
    r"|rewrite|reword|edit|check|fix|shorten) th(?:is|ese)\b[^\n]{0,60}) *\n"
    r"|(?<!remember )\b(?:this|these|the following)\b[^\n]{0,80}\n(?=\s{0,8}\n(?!btw|also|by the way|fyi))"
    r"|^(?:\w+ ){0,3}(?:shorten|summari[sz]e|proofread|translate|rewrite|reword|edit|tidy|polish|critique|review"
    r"|tighten|rate|grade|fix|improve|condense|simplify|analy[sz]e|who (?:wrote|said))\b[^\n]{0,100}\n(?!\s{0,8}(?:btw|also|fyi))"
    r"|\n(?=dear \w|(?:hi|hello|hey) (?:all|team|everyone|there|\w+),? *\n)"
)
_CONDITION = pattern(r"(?:maybe|perhaps) |(?:what )?if (?!(?:that|it|this) (?:helps|matters|changes|makes))|I wish\b|unless(?! I say)")
# After a colon, "I" is the user only if the words before it lead up to something of their own.
_LEADS_TO_OWN = pattern(
    r"(?:I|we)\b|(?:my|our) (?!.*\b(?:messaged|texted|emailed|posted|text|message|email|note|letter)\b)"
    r"|.*\b(?:about (?:me|us|myself)|intros?|context|background|news|update|correction|question|q|note"
    r"|fyi|rule|thing|info|details|situation|setup|confession|reminder|here|first|again|help|wrong|memory"
    r"|tip|advice|ideas?|recs?|plan|change|request|favou?r|preference|problem|issue)\b(?<!caption idea)"
)
_HANDLES_TEXT = pattern(
    r"\b(?:this|these|grammar|grammatical\w*|spelling|voice|tense|quiz|riddle|lyrics?|quote|sentence"
    r"|some(?:one|body)|messaged|texted|emailed|posted|example)\b"
)
_REPORT = pattern(
    r"(?<!\bI )(?<!have )(?<!\bI am )(?<!\bto )(?<!\bas )(?<!should )\b(?:says?|said|saying|wrote|claims?|claimed|told me|thinks"
    r"|goes like|(?:starts?|begins?|ends?) with|where I|translate|tell (?!me\b|you\b)\w+|let (?!me\b|us\b)\w+(?: \w+)? know)\b"
)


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
    # A gap left by a blanked quotation ends a sentence, so that a quote never spans it.
    parts = (part for start, end in spans for part in own[start:end].split(" " * 6))
    return [part.strip()[:_LONGEST_SENTENCE] for part in parts if part.strip()]


def turns(utterances: Sequence[Utterance], *, only_new: bool) -> Iterator[Turn]:
    """The owner's messages and comments. Earlier ones still decide whether a game is on."""
    playing, supposing, prompt = False, 0, ""
    for utterance in utterances:
        if utterance.role == "assistant":
            prompt = utterance.text[-_LONGEST_SENTENCE:]
            playing = playing or bool(_NARRATION.search(prompt))
        if utterance.role not in {"user", "feedback"} or not utterance.by_owner:
            continue
        supposing = max(0, supposing - 1)
        earnest, reason = [], ""
        for sentence in own_sentences(utterance.text):
            plain = sentence.replace("’", "'")
            if _IN_EARNEST.search(plain):
                playing, supposing = False, 0
            elif _PLAY.search(plain):
                playing = True
            elif not (playing or supposing) and (mark := _SUPPOSITION.search(plain)):
                if not pattern(r"\b(?:always|never|from now on)\b").search(plain):
                    supposing = _TURNS_A_SUPPOSITION_LASTS
                    earnest += [sentence[: mark.start()]] if mark[0][0] in ",;" else []
            if _DISOWNED.search(plain):
                earnest, supposing = [], 1
            if utterance.role == "user" and (playing or supposing):
                reason = "role_play" if playing else "hypothetical"
            else:
                earnest.append(sentence)
        if _ASKS_FOR_TEXT.search(prompt[-120:]) and _is_prose(earnest):
            earnest, reason = [], "pasted"
        if utterance.is_new or not only_new:
            yield Turn(utterance, tuple(map(_parse, earnest)), prompt, reason)
        prompt = prompt if utterance.role == "feedback" else ""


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
