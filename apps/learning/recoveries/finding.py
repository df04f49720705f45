"""The fixes for one error. By meaning every error is like every other, so its words must match."""

from collections.abc import Mapping
from typing import Any

from apps.language.secrets import mask_secrets
from apps.learning.recoveries.wording import error_lines, names_error
from apps.memories.models import Note
from apps.recall import block
from apps.recall.filters import Filters
from apps.recall.services.recording import record_recall
from apps.recall.sources import notes
from apps.recall.sources.base import Inquiry
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity

_CANDIDATES, _MOST_FIXES = 30, 3


def fixes_for(
    caller: Caller, who: Identity, output: str, metadata: Mapping[str, Any]
) -> dict[str, Any]:
    errors = error_lines(mask_secrets(output))
    filters = Filters(metadata, note_kinds=[Note.Kind.RECOVERY])
    inquiry = Inquiry(caller, who.agent, who, "\n".join(errors), filters=filters)
    candidates = notes.search(inquiry, _CANDIDATES) if errors else []
    found = [it for it in candidates if any(names_error(it.text, error) for error in errors)]
    found = sorted(found[:_MOST_FIXES], key=lambda item: item.at)
    record_recall(inquiry, "recall.fixes", found)
    text = block.render([block.section("notes", map(block.line, found))] if found else [])
    return {"text": text, "items": [item.as_dict() for item in found]}
