"""Decide what of a thread a model may see, and cut that into excerpts that fit one call."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from apps.language.echo import without_echo
from apps.language.quoting import own_words
from apps.language.secrets import mask_secrets
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.transcripts import KnownNote, Transcript, Utterance

from .shapes import Json, fenced

_BACKGROUND_LENGTH = 500  # characters kept of a line that cannot be quoted
_LEAD_IN = 3  # lines of background before an excerpt's first quotable line
_LINE_OVERHEAD = 60
_NOTE_LENGTH = 300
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
        transcript = self.transcript
        sections: dict[str, list[Json] | list[str]] = {
            "profile_fields": [
                _present(
                    {"name": f.name, "type": f.type, "about": f.description, "choices": f.choices}
                )
                for f in transcript.fields
            ],
            "known_notes": [
                {"id": alias, "text": _clipped(note.text, _NOTE_LENGTH)}
                for alias, note in self.notes.items()
            ],
            "earlier_requests": [
                _clipped(own_words(request), _NOTE_LENGTH // 2)
                for request in transcript.earlier_requests[-_EARLIER_REQUESTS:]
            ],
            "conversation": [_row(alias, line) for alias, line in self.lines.items()],
        }
        return "\n".join(fenced(name, rows) for name, rows in sections.items() if rows)


def turn_excerpts(transcript: Transcript, size: int) -> Iterator[Excerpt]:
    """Excerpts in which the owner's new words can be quoted."""
    lines = [line for u in transcript.utterances for line in _lines(u, u.is_new, size)]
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
    pieces = _pieces(text, size) if quotable else [_clipped(text, _BACKGROUND_LENGTH)]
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
    note_terms = [(note, set(terms(note.text))) for note in transcript.notes]
    first = 0
    while first < len(quotable):
        last, used = first, len(lines[quotable[first]].shown)
        while last + 1 < len(quotable):
            added = lines[quotable[last] + 1 : quotable[last + 1] + 1]
            used += sum(len(line.shown) + _LINE_OVERHEAD for line in added)
            if used > size:
                break
            last += 1
        start = quotable[first]
        lead_in = [
            Line(line.utterance, line.shown[-_BACKGROUND_LENGTH:], quotable=False)
            for line in lines[max(0, start - _LEAD_IN) : start]
        ]
        chosen = lead_in + lines[start : quotable[last] + 1]
        notes = _closest_notes(note_terms, chosen, size // 2)
        yield Excerpt(
            transcript,
            {f"m{number}": line for number, line in enumerate(chosen, 1)},
            {f"n{number}": note for number, note in enumerate(notes, 1)},
        )
        first = last + 1


def _closest_notes(
    notes: list[tuple[KnownNote, set[str]]], lines: Sequence[Line], room: int
) -> Iterator[KnownNote]:
    """As many notes as fit: those sharing most terms with the lines, then the latest."""
    said = {term for line in lines for term in terms(line.text)}
    ranked = sorted(notes, key=lambda pair: (len(pair[1] & said), pair[0].said_at), reverse=True)
    for note, _ in ranked:
        room -= min(len(note.text), _NOTE_LENGTH) + _LINE_OVERHEAD // 3
        if room < 0:
            return
        yield note


def _row(alias: str, line: Line) -> Json:
    utterance = line.utterance
    return _present(
        {
            "id": alias if line.quotable else "",
            "from": utterance.role,
            "on": utterance.at.date().isoformat() if line.quotable else "",
            "thumbs_down": utterance.thumbs_down,
            "text": mask_secrets(line.shown),
        }
    )


def _present(row: Json) -> Json:
    return {name: value for name, value in row.items() if value}


def _clipped(text: str, length: int) -> str:
    """Both ends, since an assistant's question tends to come last."""
    text = _BLANKED.sub(" … ", text.strip())
    return text if len(text) <= length else f"{text[: length // 2]} … {text[-length // 2 :]}"
