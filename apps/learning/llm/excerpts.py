"""Decide what of a thread a model may see, and cut that into excerpts that fit one call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from apps.language.echo import without_echo
from apps.language.quoting import own_words
from apps.language.reader import Field
from apps.language.secrets import mask_secrets
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.transcripts import KnownNote, Transcript, Utterance

from .shapes import Json, fenced
from .sifting import deeds_in, may_hold

_BACKGROUND_LENGTH = 240  # characters kept of a line that is not the user's new words
_STANDS_ALONE = 200  # characters; a longer message is shown without what led up to it
_LEAD_IN = 2  # lines of background before an excerpt's first quotable line
_LINE_OVERHEAD = 40
_NOTE_LENGTH = 200
_FEWEST_NOTES = 8
_EARLIER_REQUESTS = 12
_BLANKED = re.compile(r"\s{8,}")


@dataclass(frozen=True)
class Line:
    utterance: Utterance
    text: str  # where quotable, what was left out is blank, so a quote cannot reach into it
    quotable: bool

    @property
    def shown(self) -> str:
        return _BLANKED.sub(" … ", self.text.strip())


@dataclass(frozen=True)
class Excerpt:
    """One call's worth of a thread. Models miscopy UUIDs, so ids are short aliases."""

    transcript: Transcript
    lines: dict[str, Line]
    notes: dict[str, KnownNote]

    def prompt(self) -> str:
        """What changes least comes first, for the provider's cache."""
        transcript = self.transcript
        sections: dict[str, list[Any]] = {
            "profile_fields": [_field(spec, transcript.values) for spec in transcript.fields],
            "known_notes": [
                [alias, f"{note.said_at:%Y-%m-%d}", clipped(note.text, _NOTE_LENGTH)]
                for alias, note in self.notes.items()
            ],
            "earlier_requests": [
                clipped(own_words(request), _NOTE_LENGTH // 2)
                for request in transcript.earlier_requests[-_EARLIER_REQUESTS:]
            ],
            "conversation": list(self._rows()),
        }
        return "\n".join(fenced(name, rows) for name, rows in sections.items() if rows)

    def _rows(self) -> Iterator[Json]:
        day = None
        for alias, line in self.lines.items():
            said = line.utterance
            row = {
                "id": alias,
                "from": said.role,
                "name": (said.name or self.transcript.speaker)[:80] if said.by_owner else "",
                "on": f"{said.at:%Y-%m-%d}" if said.at.date() != day else "",
                "background": not line.quotable and said.by_owner,
                "thumbs_down": said.thumbs_down,
                "text": mask_secrets(line.shown),
            }
            day = said.at.date()
            yield _present(row)


def turn_excerpts(transcript: Transcript, size: int) -> Iterator[Excerpt]:
    """The new turns that may hold something, each with its reply and what it answers."""
    lines: list[Line] = []
    passed_over: list[Line] = []
    asked, is_owners_turn, is_shown = "", False, False
    for said in transcript.utterances:
        if said.role == "user":
            is_owners_turn = said.by_owner
            is_shown = said.is_new and said.by_owner and may_hold(said.text, asked, transcript)
        if not is_owners_turn or said.role not in ("user", "assistant"):
            continue
        deeds = deeds_in(said, transcript) if said.is_new else ""
        if deeds or (is_shown and said.by_owner):
            needs_lead_in = deeds or len(said.text) < _STANDS_ALONE
            lines += passed_over[-_LEAD_IN:] if needs_lead_in else []
            lines += [Line(said, deeds, quotable=True)] if deeds else _lines(said, True, size)
            passed_over = []
        else:
            (lines if is_shown else passed_over).extend(_lines(said, False, size))
        asked = "" if said.by_owner else said.text
    return _excerpts(replace(transcript, earlier_requests=()), lines, size)


def review_excerpts(transcript: Transcript, size: int) -> Iterator[Excerpt]:
    """Excerpts in which all the owner's words can be quoted, and the account of a recovery."""
    lines: list[Line] = []
    failure: Utterance | None = None
    has_recovered = False
    for utterance in transcript.utterances:
        if utterance.role == "tool" and not utterance.from_mcp:
            if utterance.tool_failed:
                failure, has_recovered = utterance, False
            elif failure:
                lines += [_tool_line(failure, "failed"), _tool_line(utterance, "worked")]
                failure, has_recovered = None, True
        elif utterance.role == "assistant" and has_recovered and utterance.text.strip():
            lines.append(Line(utterance, without_echo(utterance.text)[: size // 2], quotable=True))
            has_recovered = False
        else:
            lines += _lines(utterance, True, size)
    return _excerpts(replace(transcript, fields=()), lines, size)


def _lines(utterance: Utterance, quotable: bool, size: int) -> list[Line]:
    """Tool output, system prompts, other speakers and pasted or echoed text give no line."""
    if utterance.role == "assistant":
        text, quotable = without_echo(utterance.text), False
    elif utterance.role in ("user", "feedback") and utterance.by_owner:
        text = own_words(utterance.text)
    else:
        return []
    pieces = _pieces(text, size) if quotable else [clipped(text, _BACKGROUND_LENGTH)]
    return [Line(utterance, piece, quotable) for piece in pieces if piece.strip()]


def _tool_line(utterance: Utterance, outcome: str) -> Line:
    return Line(utterance, f"{utterance.name[:80] or 'a call'} {outcome}", quotable=False)


def _pieces(text: str, size: int) -> Iterator[str]:
    """A long message in parts that end with a sentence where they can."""
    start = previous_end = 0
    for _, end in sentence_spans(text):
        while end - start > size:
            cut = previous_end if previous_end > start else start + size
            yield text[start:cut]
            start = cut
        previous_end = end
    yield text[start:]


def _excerpts(transcript: Transcript, lines: list[Line], size: int) -> Iterator[Excerpt]:
    quotable = [index for index, line in enumerate(lines) if line.quotable]
    first = 0
    while first < len(quotable):
        last, used = first, len(lines[quotable[first]].shown)
        while last + 1 < len(quotable):
            added = lines[quotable[last] + 1 : quotable[last + 1] + 1]
            used += sum(len(line.shown) + _LINE_OVERHEAD for line in added)
            if used > size:
                break
            last += 1
        start, end = quotable[first], quotable[last] + 1
        lead_in = [
            Line(line.utterance, clipped(line.shown, _BACKGROUND_LENGTH), quotable=False)
            for line in lines[max(0, start - _LEAD_IN) : start]
        ]
        reply = [it for it in lines[end : end + 1] if not (it.quotable or it.utterance.by_owner)]
        chosen = lead_in + lines[start:end] + reply
        notes = sorted(_closest_notes(transcript, chosen, size // 2), key=lambda it: it.said_at)
        yield Excerpt(
            transcript,
            {f"m{number}": line for number, line in enumerate(chosen, 1)},
            {f"n{number}": note for number, note in enumerate(notes, 1)},
        )
        first = last + 1


def _closest_notes(transcript: Transcript, lines: Sequence[Line], room: int) -> Iterator[KnownNote]:
    """The nearest to each line by turns. If those are few, also any that share words with it."""
    notes = {note.id: note for note in transcript.notes}
    rankings = [transcript.nearest.get(line.utterance.id, ()) for line in lines if line.quotable]
    nearest = [notes[id_] for rank in zip_longest(*rankings) for id_ in rank if id_ in notes]
    said = {term for line in lines for term in terms(line.text)}
    others = sorted(
        notes.values(), key=lambda it: (len(said.intersection(terms(it.text))), it.said_at)
    )
    ranked = list(dict.fromkeys([*nearest, *reversed(others)]))
    for note in ranked[: max(_FEWEST_NOTES, len(set(nearest))) if transcript.nearest else None]:
        room -= min(len(note.text), _NOTE_LENGTH) + _LINE_OVERHEAD // 2
        if room < 0:
            return
        yield note


def _field(spec: Field, values: Mapping[str, Any]) -> Json:
    row = {"name": spec.name, "type": spec.type, "about": spec.description, "choices": spec.choices}
    now = clipped(str(values[spec.name]), _NOTE_LENGTH) if spec.name in values else ""
    return _present(row | {"now": now})


def _present(row: Json) -> Json:
    return {name: value for name, value in row.items() if value}


def clipped(text: str, length: int) -> str:
    """Both ends, since an assistant's question tends to come last."""
    text = _BLANKED.sub(" … ", text.strip())
    return text if len(text) <= length else f"{text[: length // 2]} … {text[-length // 2 :]}"
