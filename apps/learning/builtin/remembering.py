"""What the user asks to have remembered."""

import re
from collections.abc import Iterator
from dataclasses import replace

from apps.learning.speech import asks_to_remember

from . import clauses, instructions, lexicon
from .findings import Finding, statement
from .framing import Sentence
from .lexicon import pattern
from .meaning import Meaning
from .phrases import tidy, without_lead_in
from .spelling import spell_out
from .statements import read_statement
from .vocabulary import MASK

_THIS = r"(?: (?:this|that|it|these|something))?"
_LATER = r"""(?: (?:about me|please|pls|down|somewhere|on file
    |for (?:me|later|next time|good|the future|future(?: reference)?)))*"""
_REQUEST = pattern(rf"""
    (?:\b(?:(?:can|could|would|will) (?:you|u)|i(?: would|'?d)? (?:want|need|like) you to|please
    |pls) )*
    \b(?:remember|memori[sz]e|(?:don'?t|do not|never) (?:let me )?(?:forget|lose)|(?:keep
    |bear){_THIS} in mind
    |(?:make|take|keep) (?:a )?note(?: of)?|note(?: to self)?|worth (?:remembering|noting)
    |for (?:your (?:records|notes|files?|memory)|(?:future|later) reference|the future|next time)
    |(?:this|that|it) (?:saved|remembered|noted|stored|kept|on (?:file|record))
    |(?:hang|hold) on ?to|(?:jot|write|file|log){_THIS}(?: down| away|(?=:))
    |(?:save|store|add|commit|put|pop|keep){_THIS} (?:to|in) (?:your )?(?:memory|notes|records)
    |(?:save|store|keep) (?:this|that|it)(?! (?:to|in) ))\b{_LATER}{_THIS}\b{_LATER}(?: that\b)?""")
_FOREIGN_REQUEST = pattern(r"""
    (?:recuerda que|merke? dir(?: bitte)?,?(?: dass)?|souviens-toi(?: que)?|retiens que
    |lembre-se(?: de)?(?: que)?|ricorda che|запомни,?(?: что)?|记住|記住)[\s:：,，]*""")
# Why they want it remembered, which is no part of the fact.
_PURPOSE = pattern(r"""
    (?:I (?:will|would (?!rather|prefer)|always forget|keep \w+ing|might|do not (?:have|want) to)
    |it (?:matters|is (?:important|relevant|useful)|will)|you (?:will|can|know)|because|so|as
    |since)\b""")


def read_requests(
    sentences: tuple[Sentence, ...], meaning: Meaning
) -> Iterator[tuple[Finding, Sentence]]:
    """Each finding, with the sentence that it uses up."""
    for index, sentence in enumerate(sentences):
        if not asks_to_remember(sentence.text) or MASK.search(sentence.text):
            continue
        request = _REQUEST.search(sentence.text.replace("’", "'"))
        if not request:
            yield _in_their_words(sentence), sentence
            continue
        source, body = sentence, _body(request, follows_another=index > 0)
        if body is None:  # a bare "remember that" or "remember this"
            later, earlier = sentences[index + 1 : index + 2], sentences[:index][-1:]
            beside = (later or earlier) if "this" in request[0] else (earlier or later)
            source, body = (beside[0], beside[0].text) if beside else (sentence, "")
        for finding in _worded(body, meaning):
            yield replace(finding, requested=True, quote=source.text), source


def _body(request: re.Match[str], *, follows_another: bool) -> str | None:
    """What is to be remembered, or None when it stands in a neighbouring sentence."""
    before, after = request.string[: request.start()], request.string[request.end() :]
    body = after.strip(" :,-–—")
    has_object = pattern(r"\b(?:that|it)\b").search(
        request[0] if after[:1] == "," else request[0][:-1]
    )
    points_back = has_object and follows_another and ":" not in after
    if lexicon.stems(tidy(body)) and not (points_back or _PURPOSE.match(spell_out(body)[0])):
        return "" if _is_rhetorical(after) else body
    return before if len(lexicon.stems(without_lead_in(before))) > 1 else None


def _is_rhetorical(after: str) -> bool:
    """Such as "remember, practice makes perfect": advice, with nothing particular to keep."""
    said = lexicon.words(after)
    is_particular = any(lexicon.is_name(word) or word[0].isdigit() for word in said)
    is_personal = pattern(r"\b(?:i|im|my|me|we|our|the|always|never)\b").search(after)
    return len(said) < 2 or (after.startswith(",") and not (is_particular or is_personal))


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
    is_a_fact = len(lexicon.words(whole)) > 2 and not pattern(r"(?:your?|they)\b").match(whole)
    return [Finding(statement(whole))] if is_a_fact and lexicon.stems(whole) else []
