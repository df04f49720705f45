"""Turns Claude Code's transcript into messages.

Only what was said is sent, with the commands that ran, the output of those that failed, and the
names of the files that were edited.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memoryhub.hooks import commands
from memoryhub.hooks.state import Json

SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
# Claude Code writes these in the user's name.
_OWN_TAGS = re.compile(
    r"<(system-reminder|ide_\w+|(?:command|local-command|bash|task|teammate)-[\w-]+)\b.*?</\1>"
    r"|\A\[Request interrupted by user.*",
    re.DOTALL,
)
_LONGEST_TEXT, _LONGEST_COMMAND = 50_000, 2000


class Entry(NamedTuple):
    message: Json
    start: int  # in the file
    resume_at: int  # where to read on from once it is sent


def entries(file: Path, offset: int, root: Path) -> list[Entry]:
    found: list[Entry] = []
    calls: dict[str, tuple[Json, int]] = {}  # that have no result yet
    for record, start, end in _records(file, offset):
        content, messages = record["message"].get("content") or [], []
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for part in parts:
            if part.get("type") == "tool_use":
                calls[part["id"]] = part, start
            elif part.get("type") == "tool_result" and part.get("tool_use_id") in calls:
                messages += _tool_message(calls.pop(part["tool_use_id"])[0], part, root)
        text = "\n".join(part["text"] for part in parts if part.get("type") == "text")
        if record["type"] == "user" and (text := _OWN_TAGS.sub("", text).strip()):
            calls.clear()
        if text.strip():
            messages.append(said(record["type"], text) | {"id": record.get("uuid")})
        resume_at = min([end, *(at for _, at in calls.values())])
        found += [Entry(it | _time_of(record), start, resume_at) for it in messages]
    return found


def said(role: str, text: str) -> Json:
    return {"role": role, "content": text.strip()[:_LONGEST_TEXT]}


def _records(file: Path, offset: int) -> Iterator[tuple[Json, int, int]]:
    if not file.exists():  # until the first prompt has been taken
        return
    with file.open("rb") as lines:
        lines.seek(offset)
        for line in lines:
            start, offset = offset, offset + len(line)
            try:
                record = json.loads(line)
            except ValueError:  # it is still being written
                continue
            is_message = isinstance(record, dict) and isinstance(record.get("message"), dict)
            is_spoken = is_message and record.get("type") in ("user", "assistant")
            if is_spoken and not any(map(record.get, _NOT_SAID)):
                yield record, start, offset


def _tool_message(call: Json, result: Json, root: Path) -> list[Json]:
    given, output = call.get("input") or {}, result.get("content") or ""
    if not isinstance(output, str):
        output = "\n".join(part.get("text", "") for part in output)
    failed = bool(result.get("is_error"))
    if call["name"] in SHELLS and not (failed and commands.was_not_run(output)):
        command = str(given.get("command", ""))
        failed = failed or commands.failed_unseen(command, output)
        given = {"command": command[:_LONGEST_COMMAND]}
    elif call["name"] in _EDITORS and not failed:
        path = str(given.get("file_path") or given.get("notebook_path"))
        given = {"file_path": path.removeprefix(f"{root}/")}
    else:
        return []
    parts = [
        {"type": "tool_use", "id": call["id"], "name": call["name"], "input": given},
        {
            "type": "tool_result",
            "tool_use_id": call["id"],
            "is_error": failed,
            "content": commands.shortened(output) if failed else "",
        },
    ]
    return [{"role": "assistant", "id": call["id"], "content": parts}]


def _time_of(record: Json) -> Json:
    """In this machine's offset, so that "tomorrow" is the user's."""
    stamp = record.get("timestamp")
    return {"at": datetime.fromisoformat(stamp).astimezone().isoformat()} if stamp else {}
