"""Facts that the user gives in putting the assistant right."""

from dataclasses import replace

from . import identity, lexicon, things
from .clauses import Clause
from .findings import Finding, split_old_value, statement
from .framing import Turn
from .lexicon import either, pattern, word_set
from .phrases import core_value, first_word, split_subject
from .spelling import spell_out
from .vocabulary import PASSING, TALK_VERBS

_OBJECTION = pattern(r"""
    ^\W*(?:no+|nope|nah|actually|not exactly|close|almost|um+|er+|careful)\b
    (?! (?:worries|problem|thanks?|idea|need|change|luck|rush|way))
    |\b(?:wrong|incorrect|mis(?:taken?|spel+\w+|read|underst\w+|heard|count\w+|label\w+)|typo
    |correction|mixed up|backwards
    |outdated|out of date|deprecated|the old \w+|there is no|I (?:already )?told you
    |not (?:right|correct|true|accurate|how|what|quite)
    |we (?:do not|never|no longer) (?:use|have|do|call))\b""")
_CONTRAST = pattern(r"""
    (?<!do)(?<!did)(?<!does)(?<!am)(?<!is)(?<!can)(?<!will)
    [ ]not (?!sure|bad|really|much|yet|just|only)\w
    |\byou (?:need to|have to|forgot|missed|should have|used|counted|included)\b|\bactually\W*$""")
_LONGEST_RETORT = 30  # words
_OFFERED = pattern(
    r"\b(?:fyi|heads up|reference|(?:so you|should) know|the record|update|reminder)\b"
)
_PROCEDURE = pattern(r"\b(?:go(?:es)? to .* now$|should (?:not |always |never )?(?:ex|in)clude)")
_CLAIM = pattern(r"(?:the )?(\S+(?: \S+)?) (?:is|are) ((?:an?|in|on|at|called) .+|\d.*)")
_OPINION = pattern(r"an? (?:bit|little|good|great|nice|bad|\w+ (?:idea|choice|touch|start|one))")
_RESTATING = pattern(r"(?:(?:it|that|s?he) is|(?:it )?should be) (?:spel+(?:ed|t) |actually )?(.+)")
_USE_INSTEAD = pattern(r"(?:you (?:should|need to|have to) )?use (?:the )?(\S+)(?: \w+)?")
_WRONG_ONE = pattern(r"\b(?:wrong|the old) (\w+)|\b(\w+)(?: is|'s) (?:deprecated|outdated)")
_THEIR_WAY = pattern(r"""
    (?:we|I) (?:are|am) on \S*\d
    |we (?!need|want|are|have to|will|were|did|can|should|do not)\w+(?<!ed) (?!it|that|this)\w
    |the \w+(?: \w+)? (?:changed|moved|(?:went|has gone) (?:up|down)|was renamed) to\s""")
_WORKPLACE = either(
    """
    project repo repository codebase app server table column field team company office client
    account"""
)
_ABOUT_THE_ANSWER = pattern(rf"""
    (?:it|(?:that|this)(?! {_WORKPLACE})|these|those|there|they|he|she|I|one|none|nothing|something
    |both|still|make|use|give|try|show|write|do|put|.*\byour?
    |the (?:answer|result|output|total|sum|first|second|last|other|tone|ending|word|rest
    |error))\b""")
_VERDICT = pattern(r"""
    (?:\w+ly |still |all |just |way )?(?:wrong|incorrect|right|fine|ok|okay|good|bad|off|too|broken
    |better|worse|not (?:right|correct|\w+ing)|\w+ing)\b""")
_NOT_GENERAL = word_set("was were did had would could been be") | (
    TALK_VERBS - {"start", "end", "need", "come"}
)


def objects(turn: Turn) -> bool:
    if turn.utterance.role == "feedback":
        return turn.utterance.thumbs_down
    said = spell_out(turn.text[:300])[0]
    is_retort = len(said.split()) <= _LONGEST_RETORT and _CONTRAST.search(said)
    return bool(turn.prompt and (is_retort or _OBJECTION.search(said[:120])))


def informs(clause: Clause, prompt: str) -> bool:
    """Whether the clause is offered as something to know: "fyi, deploys go out on Thursdays"."""
    return bool(_OFFERED.search(clause.lead_in) or (prompt and _PROCEDURE.search(clause.text)))


def contradicts(clause: Clause, turn: Turn) -> bool:
    """Whether it says something else of a thing that the assistant has just named."""
    claim = _CLAIM.match(clause.text)
    if not claim or turn.prompt.rstrip().endswith("?") or len(turn.clauses) > 2:
        return False
    known, subject = lexicon.stems(turn.prompt), lexicon.stems(claim[1])
    is_new = not lexicon.stems(claim[2]) <= known and not _OPINION.match(claim[2])
    return bool(subject) and subject <= known and is_new


def read_correction(clause: Clause, turn: Turn) -> list[Finding]:
    """A general truth, in the present tense, about something other than the answer itself."""
    text, old = split_old_value(clause.text)
    if PASSING.search(text):
        return []
    if restating := _RESTATING.match(text):
        return _restated(restating[1], old, turn)
    if (right := _USE_INSTEAD.fullmatch(text)) and (wrong := _WRONG_ONE.search(turn.text)):
        is_named = lexicon.is_name(right[1]) and right[1] not in turn.prompt
        worded = f"The right {wrong[1] or wrong[2]} is {right[1]}."
        return [Finding(worded, "correction", ended=old)] if is_named else []
    is_general = _THEIR_WAY.match(text) or (not _ABOUT_THE_ANSWER.match(text) and _is_general(text))
    return [Finding(statement(text), "correction", ended=old)] if is_general else []


def _is_general(text: str) -> bool:
    subject, verb, rest = split_subject(text) or ("", "", "")
    has_content = any(map(str.isalpha, subject)) and lexicon.stems(subject) and lexicon.stems(rest)
    is_present = _NOT_GENERAL.isdisjoint({verb, lexicon.lemma(verb)} - {"be", "do"})
    return bool(has_content) and is_present and not _VERDICT.match(rest)


def _restated(value: str, old: str, turn: Turn) -> list[Finding]:
    """A bare "it is Cathrin" corrects whatever was named beside it."""
    name = core_value(value)
    if not name or _VERDICT.match(value) or first_word(name).lower() == "not":
        return []
    topic = pattern(r"\b(?:my|our) ((?:\w+'s )?\w+(?: (?:name|address|number))?)").search(turn.text)
    if topic and topic[1].lower() == "name":
        return [replace(identity.named(name), kind="correction")]
    if topic and not things.is_passing(things.head_noun(topic[1])):
        worded = statement(f"my {topic[1]} is {value}")
        return [Finding(worded, "correction", topic[1].lower(), name, exclusive=True, ended=old)]
    missing = pattern(r"\bthere(?: i|'?)s no ([^,.]{2,40})").search(turn.text)
    if missing and value.startswith("called "):
        return [Finding(statement(f"there is no {missing[1]}: it is {value}"), "correction")]
    is_name = len(name.split()) <= 3 and all(word[0].isupper() for word in name.split())
    if is_name and not old and lexicon.stems(name) & lexicon.stems(turn.prompt):
        return [Finding(f"The right name is {name}.", "correction")]
    if any(map(str.isalpha, name)) and lexicon.stems(old) & lexicon.stems(turn.prompt):
        reasons = [f" ({it.text})" for it in turn.clauses if it.text.startswith("we ")]
        worded = statement(f"it is {value}, not {old}{''.join(reasons[:1])}")
        return [Finding(worded, "correction", ended=old)]
    return []
