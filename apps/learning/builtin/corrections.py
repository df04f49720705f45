"""Facts that the user gives in putting the assistant right."""

from dataclasses import replace

from . import identity, lexicon, things
from .clauses import Clause
from .findings import Finding, core_value, split_old_value, statement
from .framing import Turn
from .lexicon import pattern
from .phrases import split_subject
from .spelling import spell_out
from .vocabulary import PASSING, TALK_VERBS

_OBJECTION = pattern(
    r"^\W*(?:no+|nope|nah|actually|correction|not quite|not exactly|close|almost|um+|er+|careful)\b"
    r"(?! (?:worries|problem|thanks|thank|idea|need|change|luck|rush|way))"
    r"|\b(?:wrong|incorrect|mistaken?|misspel+\w+|outdated|the old (?:one|\w+)|there is no|out of date|deprecated|mixed up|backwards"
    r"|not (?:right|correct|true|accurate|how|what|quite)|we (?:do not|never|no longer) (?:use|have|do|call)|correction|typo|I (?:already )?told you)\b"
)
_CONTRAST = pattern(
    r"(?:,|(?<!do)(?<!did)(?<!am)(?<!can)(?<!is)(?<!does)(?<!will)) not (?!sure|bad|really|much|yet|just|only)\w"
    r"|\byou (?:need to|have to|forgot|missed|should have|used|counted|included)\b|\bactually\W*$"
)
_LONGEST_RETORT = 30  # words
_ABOUT_THE_ANSWER = pattern(
    r"(?:it|(?:that|this)(?! (?:project|repo\w*|team|company|app|codebase|server|office|table|column|field|client|account))|these|those|you|your|there|they|he|she|I|one|none|nothing|something|both|still"
    r"|the (?:answer|result|output|total|sum|first|second|last|other|tone|ending|word|rest|error))\b"
)
_VERDICT = pattern(
    r"(?:\w+ly |still |all |just |way )?(?:wrong|incorrect|right|fine|ok|okay|good|bad|off|too|broken"
    r"|better|worse|missing|not (?:right|correct|\w+ing)|\w+ing)\b"
)


def objects(turn: Turn) -> bool:
    if turn.utterance.role == "feedback":
        return turn.utterance.thumbs_down
    said = spell_out(turn.text[:300])[0]
    is_retort = len(said.split()) <= _LONGEST_RETORT and _CONTRAST.search(said)
    return bool(turn.prompt and (is_retort or _OBJECTION.search(said[:120])))


def informs(clause: Clause, prompt: str) -> bool:
    """Whether the clause is offered as something to know: "fyi, deploys go out on Thursdays"."""
    is_rule = pattern(r"\b(?:go(?:es)? to .* now$|should (?:not |always |never )?(?:ex|in)clude)").search(clause.text)
    return bool(prompt and is_rule) or bool(pattern(r"\b(?:fyi|heads up|reference|so you know|the record|should know|update|reminder)\b").search(clause.lead_in))


def contradicts(clause: Clause, turn: Turn) -> bool:
    """Whether it says something else of a thing that the assistant has just named."""
    claim = pattern(r"(?:the )?(\S+(?: \S+)?) (?:is|are) ((?:an?|in|on|at|called) .+|\d.*)").match(clause.text)
    if not claim or turn.prompt.rstrip().endswith("?") or len(turn.clauses) > 2:
        return False
    known, subject = lexicon.stems(turn.prompt), lexicon.stems(claim[1])
    is_opinion = pattern(r"an? (?:bit|little|good|great|nice|bad|\w+ (?:idea|choice|touch|start|one))").match(claim[2])
    return bool(subject and subject <= known and not lexicon.stems(claim[2]) <= known and not is_opinion)


def read_correction(clause: Clause, turn: Turn) -> list[Finding]:
    """A general truth, in the present tense, about something other than the answer itself."""
    text, old = split_old_value(clause.text)
    if PASSING.search(text):
        return []
    if renamed := pattern(r"(?:it is|that is|s?he is|it should be|should be) (?:spel+(?:ed|t) |actually )?(.+)").match(text):
        return _restated(renamed[1], old, turn)
    if pattern(r"(?:we|I) (?:are|am) on \S*\d|we (?!need|want|are|have to|will|were|did|can|should|do not)\w+(?<!ed) (?!it|that|this)\w"
               r"|the \w+(?: \w+)? (?:changed|moved|(?:went|has gone) (?:up|down)|was renamed) to ").match(text):
        return [Finding(statement(text), "correction", ended=old)]
    parts = split_subject(text)
    if _ABOUT_THE_ANSWER.match(text) or not parts:
        return []
    subject, verb, rest = parts
    is_present = verb not in {"was", "were", "did", "had", "would", "could", "been", "be"}
    if not rest or not is_present or _VERDICT.match(rest) or lexicon.lemma(verb) in TALK_VERBS - {"start", "end", "need", "come"}:
        return []
    if pattern(r"\byour?\b").search(text) or subject.split(" ")[0].lower() in {"make", "use", "give", "try", "show", "write", "do", "put"}:
        return []
    if not lexicon.stems(subject) or not lexicon.stems(rest) or not any(map(str.isalpha, subject)):
        return []
    return [Finding(statement(text), "correction", ended=old)]


def _restated(value: str, old: str, turn: Turn) -> list[Finding]:
    """ "It's Cathrin" corrects whatever of the user's was named beside it."""
    topic = pattern(r"\b(?:my|our) ((?:\w+'s )?\w+(?: (?:name|address|number))?)").search(turn.text)
    name = core_value(value)
    if _VERDICT.match(value) or not name or name.lower().startswith("not "):
        return []
    if topic and topic[1].lower() == "name":
        return [replace(identity.named(name), kind="correction")]
    if topic and not things.is_passing(things.head_noun(topic[1])):
        return [Finding(statement(f"my {topic[1]} is {value}"), "correction", topic[1].lower(), name, True, old)]
    missing = pattern(r"\bthere(?: i|'?)s no ([^,.]{2,40})").search(turn.text)
    if missing and value.startswith("called "):
        return [Finding(statement(f"there is no {missing[1]}: it is {value}"), "correction")]
    if old and not pattern(r"[\d\W]+$").match(name) and lexicon.stems(old) & lexicon.stems(turn.prompt):
        reasons = [it.text for it in turn.clauses if it.text.startswith("we ") and not it.is_question]
        worded = f"it is {value}, not {old}" + "".join(f" ({it})" for it in reasons[:1])
        return [Finding(statement(worded), "correction", ended=old)]
    return []
