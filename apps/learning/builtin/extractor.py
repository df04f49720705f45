"""The two passes of the built-in extractor."""

from collections.abc import Iterator
from dataclasses import replace

from apps.learning.proposals import (
    Extraction,
    Forget,
    ForgetEverything,
    Passed,
    Proposal,
    Reading,
    SaveNote,
    SetField,
    Utterance,
)
from apps.learning.speech import asks_to_forget_everything, asks_to_forget_thread

from . import fixes, forgetting, framing, habits, lexicon
from .fields import read_fields
from .findings import Finding, statement
from .framing import Turn
from .ledger import Ledger
from .meaning import Embed, Meaning
from .messages import read_message, reason_for_passing
from .phrases import tidy, without_lead_in

_LESSONS = ("correction", "definition", "preference")


class BuiltinExtractor:
    """Learns from English by its grammar, with no language model. It favours precision."""

    def __init__(self, embed: Embed | None = None) -> None:
        self._meaning = Meaning(embed)

    def after_turn(self, reading: Reading) -> Extraction:
        ledger = Ledger(reading.notes, self._meaning)
        fields = {field.name: field for field in reading.fields}
        requests: list[Proposal] = []
        values: list[SetField] = []
        passed = [
            Passed(it.id, _not_the_owner(it))
            for it in reading.utterances
            if it.is_new and _not_the_owner(it)
        ]
        for turn in framing.turns(reading.utterances, self._meaning, only_new=True):
            source = turn.utterance
            if turn.sentences and not turn.set_aside and asks_to_forget_everything(source.text):
                return Extraction((ForgetEverything(source.id, turn.sentences[-1].text),))
            erasures = list(
                self._erasures(turn, replace(reading, fields=tuple(fields.values())), ledger)
            )
            erased = {name for erasure in erasures for name in erasure.field_names}
            values = [value for value in values if value.name not in erased]
            is_withdrawn = any(source.id in erasure.message_ids for erasure in erasures)
            findings = [] if is_withdrawn else read_message(turn, self._meaning)
            entered = [ledger.enter(it, source) for it in _endings_folded(findings, ledger)]
            filled = list(read_fields(turn, findings, list(fields.values())))
            fields |= {it.name: replace(fields[it.name], current=it.value) for it in filled}
            requests += erasures
            values += filled
            if not (erasures or filled or any(entered)):
                passed.append(Passed(source.id, reason_for_passing(turn)))
        proposals = (*requests, *ledger.proposals, *values)
        return Extraction(proposals, tuple(passed), condensed=ledger.condensed)

    def review(self, reading: Reading) -> Extraction:
        turns = list(framing.turns(reading.utterances, self._meaning, only_new=False))
        # What was said before a request to forget may be the very thing it was about.
        asked = [
            index
            for index, turn in enumerate(turns)
            if any(map(forgetting.is_request, turn.sentences))
        ]
        turns = turns[asked[-1] + 1 :] if asked else turns
        reason = "no_lesson"
        for finding, source in self._lessons(turns, reading):
            ledger = Ledger(reading.notes, self._meaning)
            ledger.enter(finding, source)
            lesson = next((it for it in ledger.proposals if isinstance(it, SaveNote)), None)
            if lesson and not lesson.repeats and not _is_overtaken(lesson, source, reading):
                return Extraction((lesson,))
            reason = "already_known"
        return Extraction(passed=(Passed(None, reason),))

    def _lessons(self, turns: list[Turn], reading: Reading) -> Iterator[tuple[Finding, Utterance]]:
        """Possible lessons, the strongest signal first."""
        for turn in reversed(turns):
            if turn.utterance.thumbs_down:
                found = [it for it in read_message(turn, self._meaning) if it.text] or _complaint(
                    turn
                )
                yield from ((finding, turn.utterance) for finding in found)
        said = [turn for turn in turns if turn.utterance.role == "user"]
        yield from filter(
            None, [fixes.confirmed_fix(said), fixes.tool_recovery(reading.utterances)]
        )
        yield from filter(None, [habits.repeated_request(said, reading.earlier_requests)])
        stated = self.after_turn(
            Reading(tuple(replace(it, is_new=True) for it in reading.utterances))
        ).proposals
        standing = {(it.source_id, it.quote) for it in stated if isinstance(it, SaveNote)}
        for turn in reversed(said):
            for finding in read_message(turn, self._meaning):
                if finding.kind in _LESSONS and (turn.utterance.id, finding.quote) in standing:
                    yield finding, turn.utterance

    def _erasures(self, turn: Turn, reading: Reading, ledger: Ledger) -> Iterator[Forget]:
        for sentence in filter(forgetting.is_request, turn.sentences):
            request = Forget(turn.utterance.id, sentence.text)
            target = forgetting.target_of(sentence)
            if asks_to_forget_thread(sentence.text):
                yield request
            elif not target.about:
                yield from _what_was_said_last(request, turn, reading, ledger)
            elif target.is_personal or not forgetting.moves_on(turn):
                notes = forgetting.notes_meant(target, ledger.notes, self._meaning)
                if target.is_personal or notes:
                    yield replace(
                        request,
                        note_ids=ledger.remove(notes),
                        field_names=forgetting.fields_meant(target, reading.fields),
                        about=target.about,
                        is_topic=target.is_topic,
                    )


def _what_was_said_last(
    request: Forget, turn: Turn, reading: Reading, ledger: Ledger
) -> Iterator[Forget]:
    """The message that a bare "forget that" means, with its notes."""
    if forgetting.is_about_itself(turn):
        yield replace(request, message_ids=(turn.utterance.id,))
    elif last := _said_before(turn.utterance, reading):
        notes = [note for note in ledger.notes if last.id in note.source_ids]
        whole = () if forgetting.moves_on(turn) else (last.id,)
        if whole and not notes and forgetting.asks_what_is_known(last.text):
            notes = forgetting.notes_told(turn.prompt, ledger.notes)
        if notes or whole:
            about = " ".join(note.text for note in notes)
            yield replace(request, note_ids=ledger.remove(notes), about=about, message_ids=whole)


def _not_the_owner(utterance: Utterance) -> str:
    if utterance.role not in {"user", "feedback"}:
        return "not_the_user"
    return "" if utterance.by_owner else "other_speaker"


def _said_before(utterance: Utterance, reading: Reading) -> Utterance | None:
    earlier = reading.utterances[: reading.utterances.index(utterance)]
    own = (it for it in reversed(earlier) if not _not_the_owner(it))
    return next((it for it in own if tidy(without_lead_in(it.text[:300]))), None)  # not "ok thanks"


def _endings_folded(findings: list[Finding], ledger: Ledger) -> list[Finding]:
    """In "sold the Golf, got a Kia" the new car succeeds the old one, so history links them."""
    endings = [it for it in findings if not it.text]
    if len(endings) != 1:
        return findings
    ending, stated = endings[0], [it for it in findings if it.text]
    slots = ledger.slots_ended_by(ending)
    heirs = [it for it in stated if not it.ended and (ending.tentative or it.slot in slots)]
    if not heirs:
        return findings
    return [
        replace(it, ended=ending.ended, changed=True) if it is heirs[0] else it for it in stated
    ]


def _complaint(turn: Turn) -> list[Finding]:
    """A thumbs-down comment that fits no rule is kept as it is, unless it says only "bad"."""
    verdicts = lexicon.stems(
        "wrong bad useless terrible awful incorrect unhelpful helpful answer response"
    )
    if len(lexicon.stems(turn.text) - verdicts) < 2:
        return []
    text = f"Feedback on an answer: {statement(turn.text[:300])}"
    return [Finding(text, "correction", quote=turn.sentences[0].text)]


def _is_overtaken(lesson: SaveNote, source: Utterance, reading: Reading) -> bool:
    """Whether these words already gave a note, or a later note has settled the same matter."""
    return any(
        (source.id in note.source_ids and note.kind == lesson.kind != "recovery")
        or (
            note.said_at > source.at
            and (note.id in lesson.replaces or (lesson.slot and note.slot == lesson.slot))
        )
        for note in reading.notes
    )
