"""One user's notes and profile."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._handles import Handle, Mode, Pages, action, answer_to, listing, read, segment
from ._transport import Plan
from .results import Note, Profile, ProfileChange, Receipt


class Notes(Handle[Mode]):
    @action
    def add(
        self,
        text: str,
        *,
        key: str | None = None,
        kind: str | None = None,
        entities: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        pinned: bool | None = None,
        **details: Any,
    ) -> Plan[Note]:
        """Searchable at once. The same key updates a note, and the same text confirms one.

        A pinned note is served on every turn and does not expire.
        """
        details |= {"key": key, "kind": kind, "entities": entities, "metadata": metadata}
        return read(Note, self._call("POST", text=text, pinned=pinned, **details))

    @listing
    def list(self, *, page_size: int | None = None, **filters: Any) -> Pages[Note]:
        """Active notes, newest first. Filters: status (or "all"), kind, key, entity, source, q."""
        return Pages(Note, self._call("GET", limit=page_size, **filters))

    @action
    def get(self, note_id: str) -> Plan[Note]:
        """A note with its history."""
        return read(Note, self._call("GET", f"/{segment(note_id)}"))

    @action
    def update(self, note_id: str, **changes: Any) -> Plan[Note]:
        """Change text, title, kind, scope, key, entities, catalog_objects, metadata or pinned."""
        return read(Note, self._call("PATCH", f"/{segment(note_id)}", **changes))

    @action
    def retire(self, note_id: str) -> Plan[Note]:
        """Stop serving a note. `reactivate` undoes it."""
        return read(Note, self._call("POST", f"/{segment(note_id)}/retire"))

    @action
    def reactivate(self, note_id: str) -> Plan[Note]:
        return read(Note, self._call("POST", f"/{segment(note_id)}/reactivate"))

    @action
    def forget(self, note_id: str, *, keep_other_keys: bool | None = None) -> Plan[Receipt]:
        """Erase the fact wherever it stands, for good.

        `keep_other_keys` spares notes that say the same under a key of their own.
        """
        path = f"/{segment(note_id)}"
        return read(Receipt, self._call("DELETE", path, keep_other_keys=keep_other_keys))


class UserProfile(Handle[Mode]):
    @action
    def get(self) -> Plan[Profile]:
        return read(Profile, self._call("GET"))

    @action
    def update(
        self,
        values: Mapping[str, Any] | None = None,
        *,
        stage: str | None = None,
        goals: Mapping[str, str | None] | None = None,
        reason: str | None = None,
        by_user: bool | None = None,
    ) -> Plan[Profile]:
        """A value of None clears its field. Learning never overwrites what is set `by_user`."""
        changes = {"values": values, "stage": stage, "goals": goals}
        return read(Profile, self._call("PATCH", reason=reason, by_user=by_user, **changes))

    @listing
    def history(self, **filters: Any) -> Pages[ProfileChange]:
        """Filters: field, event, source."""
        return Pages(ProfileChange, self._call("GET", "/history", **filters))

    @action
    def adaptations(self) -> Plan[str]:
        """A readable summary of the latest changes."""
        return (yield from answer_to(self._call("GET", "/adaptations")))["text"]

    @action
    def forget(self, field: str) -> Plan[Receipt]:
        """Erase a field's value and history."""
        return read(Receipt, self._call("DELETE", f"/fields/{segment(field)}"))
