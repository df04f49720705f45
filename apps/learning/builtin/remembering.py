"""What the user asks to have remembered."""

from collections.abc import Iterator
from dataclasses import replace

from apps.learning.speech import asks_to_remember

from . import clauses, instructions, lexicon
from .findings import Finding, statement
from .framing import Sentence
from .lexicon import pattern
from .phrases import tidy, without_lead_in
from .spelling import spell_out
from .statements import read_statement
from .things import Meaning

_THIS = r"(?: (?:this|that|it|these|something))?"
_LATER = r"(?: (?:about me|please|pls|down|somewhere|on file|for (?:me|later|next time|the future|future(?: reference)?|good)))*"
_REQUEST = pattern(
    rf"(?:\b(?:(?:can|could|would|will) (?:you|u)|i(?: would|'?d)? (?:want|need|like) you to|please|pls) )*"
    rf"\b(?:remember|memori[sz]e|(?:don'?t|do not|never) (?:let me )?forget|(?:keep|bear){_THIS} in mind"
    rf"|for your (?:records|notes|files?|memory)|worth (?:remembering|noting)"
    rf"|(?:this|that|it) (?:saved|remembered|noted|stored|kept|on (?:file|record))|(?:hang|hold) on ?to|(?:jot|write|file|log){_THIS}(?: down| away|(?=:))"
    rf"|(?:make|take|keep) (?:a )?note(?: of)?|note(?: to self)?|for (?:future|later) reference|for (?:the future|next time)"
    rf"|(?:save|store|add|commit|put|pop){_THIS} (?:to|in) (?:your )?memory|(?:save|store|keep) (?:this|that|it)(?! (?:to|in) ))"
    rf"\b{_LATER}{_THIS}\b{_LATER}(?: that\b)?"
)
_FOREIGN_REQUEST = pattern(
    r"(?:recuerda que|merke? dir(?: bitte)?,?(?: dass)?|souviens-toi(?: que)?|retiens que"
    r"|lembre-se(?: de)?(?: que)?|ricorda che|запомни,?(?: что)?|记住|記住)[\s:：,，]*"
)
_PURPOSE = pattern(r"(?:I (?:will|would (?!rather|prefer)|always forget|keep \w+ing|might|do not (?:have|want) to)|it (?:matters|is important|will)|you (?:will|can|know))\b")


def read_requests(sentences: tuple[Sentence, ...], meaning: Meaning) -> Iterator[tuple[Finding, Sentence]]:
    """Each finding, with the sentence that it uses up."""
    for index, sentence in enumerate(sentences):
        if not asks_to_remember(sentence.text):
            continue
        typed = sentence.text.replace("’", "'")
        request = _REQUEST.search(typed)
        if not request:
            yield _in_their_words(sentence), sentence
            continue
        source, body = sentence, typed[request.end() :].strip(" :,-–—")
        points_back = pattern(r"\b(?:that|it)\b(?!$)").search(request[0]) or typed[request.end() :][:1] == "," and request[0].endswith(("that", "it"))
        is_comment = _PURPOSE.match(spell_out(body)[0]) or pattern(r"(?:because|so|as|since) ").match(body)
        if not lexicon.stems(tidy(body)) or is_comment or (points_back and index and ":" not in typed):
            body = typed[: request.start()]  # "..., remember that"
        if len(lexicon.stems(without_lead_in(body))) < 2 and (request.end() >= len(typed) - 12 or body == typed[: request.start()]):
            later = sentences[index + 1 : index + 2]
            earlier = sentences[max(0, index - 1) : index]
            beside = (later or earlier) if "this" in request[0] or not earlier else earlier
            if not beside:
                continue
            source, body = beside[0], beside[0].text
        if _is_rhetorical(typed[request.end() :], body):
            continue
        for finding in _worded(body, meaning):
            yield replace(finding, requested=True, quote=source.text), source


def _is_rhetorical(after: str, body: str) -> bool:
    """ "Remember, practice makes perfect" is advice, with nothing particular in it to keep."""
    said = lexicon.words(body)
    is_particular = any(lexicon.is_name(word) or word[0].isdigit() for word in said[1:])
    is_personal = pattern(r"\b(?:i|im|my|me|we|our|the|always|never)\b").search(body)
    return len(said) < 2 or (after.startswith(",") and not said[0].istitle() and not (is_particular or is_personal))


def _in_their_words(sentence: Sentence) -> Finding:
    text = _FOREIGN_REQUEST.split(sentence.text, maxsplit=1)[-1].strip() or sentence.text
    return Finding(text[0].upper() + text[1:], requested=True, quote=sentence.text)


def _worded(body: str, meaning: Meaning) -> list[Finding]:
    parts = [it for it in clauses.split(body.rstrip("?")) if not _PURPOSE.match(it.text)]
    parts = [it for it in parts if not it.is_question] or clauses.split(body.rstrip("?"))[:1]
    if not parts:
        return []
    if body.lower().startswith("to "):
        # "Remember to add a title" is about this task, unless it is worded as a rule.
        rule = Sentence(body, tuple(clauses.split(body[3:])))
        return list(instructions.read_instructions((rule,), complaint=False))
    read = [read_statement(clause.text, meaning) for clause in parts]
    if all(found and found[0].text for found in read):
        return [finding for found in read for finding in found]
    end = body.find(parts[-1].quote) + len(parts[-1].quote)
    whole = without_lead_in(spell_out(body[:end])[0])
    return [Finding(statement(whole))] if lexicon.stems(whole) else []
