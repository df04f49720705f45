"""One person at a glance: what the agent is told, what changed, and what their notes are about."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from apps.audit import services as audit
from apps.dashboard.selectors.changes import Change, changes_of
from apps.language.names import mentions, names_in
from apps.memories.models import Note, Summary
from apps.memories.selectors import in_force
from apps.recall import services as recall
from apps.recall.items import Item
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity

CHANGES_SHOWN = 6
NOTES_READ, READ_CHARS = 300, 1000
GROUPS_SHOWN, NOTES_IN_GROUP, OTHERS_SHOWN = 12, 4, 8


@dataclass(frozen=True)
class Group:
    names: list[str]  # several, if they only ever stand together
    notes: list[Note]  # the latest few
    count: int

    @property
    def name(self) -> str:
        return ", ".join(self.names[:3])


@dataclass(frozen=True)
class Glance:
    card: list[Item] = field(default_factory=list)
    summary: Summary | None = None
    changes: list[Change] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    other_notes: list[Note] = field(default_factory=list)  # in no group, and not on the card
    note_count: int = 0


def glance(caller: Caller, who: Identity) -> Glance:
    """The read is audited, and counts as no use."""
    caller.require(Ability.READ_MEMORY)
    if (subject := access.find_subject(caller, who)) is None:
        return Glance()
    active = subject.notes.filter(in_force(who.agent))
    notes = list(active.defer("sense").order_by("-id")[:NOTES_READ])
    card, groups = recall.card(caller, who), grouped(notes)[:GROUPS_SHOWN]
    placed = {item.id for item in card} | {note.id for _, members in groups for note in members}
    found = Glance(
        card,
        subject.summaries.filter(Summary.RULE.served(who.agent), thread=None).first(),
        changes_of(caller, who, subject, CHANGES_SHOWN),
        [Group(names, members[:NOTES_IN_GROUP], len(members)) for names, members in groups],
        [note for note in notes if note.id not in placed][:OTHERS_SHOWN],
        active.count(),
    )
    shown = [*card, found.summary, *found.other_notes]
    shown += [note for group in found.groups for note in group.notes]
    ids = [it.id for it in shown if it] + [id_ for it in found.changes for id_ in it.read]
    audit.retrieved(caller, "user.glance", set(ids), agent_id=who.agent.id, subject_id=subject.id)
    return found


def grouped(notes: Sequence[Note]) -> list[tuple[list[str], list[Note]]]:
    """By the names in them, the most mentioned first. Their own name would group nothing."""
    about = [(note, note.text[:READ_CHARS]) for note in notes if note.slot != "name"]
    labels = {note.id: [*note.entities, *note.catalog_objects] for note, _ in about}
    names: dict[str, str] = {}
    for note, text in about:
        for name in (*names_in(text), *labels[note.id]):
            names.setdefault(name.casefold(), name)
    keys = {id_: {name.casefold() for name in given} for id_, given in labels.items()}
    members = {
        name: [note for note, text in about if key in keys[note.id] or mentions(text, name)]
        for key, name in list(names.items())[:NOTES_READ]
    }
    rows: dict[tuple[Note, ...], list[str]] = {}
    for name, its_notes in members.items():
        rows.setdefault(tuple(its_notes), []).append(name)
    groups = [(_fullest(each), list(its_notes)) for its_notes, each in rows.items() if its_notes]
    return sorted(groups, key=lambda group: -len(group[1]))


def _fullest(names: list[str]) -> list[str]:
    return [name for name in names if not any(name in it and name != it for it in names)]
