"""Adds our hooks to a settings file of Claude Code or takes them out, and keeps all the rest."""

import json
import os
import re
import stat
from copy import deepcopy
from pathlib import Path
from typing import Any

from memoryhub.errors import StartupError
from memoryhub.hooks import state
from memoryhub.hooks.events import EVENTS
from memoryhub.hooks.state import Json

MODULE = "memoryhub.hooks"
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


def location(project: Path | None) -> Path:
    if project:
        return project / ".claude/settings.local.json"
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")


class Settings:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            content = path.read_bytes() if path.exists() else b""
            self._encoding = json.detect_encoding(content)
            self._text = content.decode(self._encoding)
            self._saved = json.loads(self._text.rstrip() or "{}", object_pairs_hook=_once)
        except (OSError, ValueError, RecursionError) as error:
            raise self._refusal(f"cannot be read as JSON ({error})") from None
        if not _has_claudes_shape(self._saved):
            raise self._refusal("is not an object whose 'hooks' has a list for each event")
        self._values: Json = deepcopy(self._saved)

    def add(self, command: str, seconds: int) -> None:
        ours = {"type": "command", "command": command, "timeout": seconds}
        for event, tools in EVENTS.items():
            groups = self._values.setdefault("hooks", {}).setdefault(event, [])
            present = [it for group in groups for it in group.get("hooks", ()) if _is_ours(it)]
            for hook in present:
                hook.update(ours)
            if not present:
                groups.append({**({"matcher": "|".join(tools)} if tools else {}), "hooks": [ours]})

    def remove(self) -> None:
        """A list or an object goes too if we were all that it held."""
        events = self._values.get("hooks", {})
        for event, groups in list(events.items()):
            for group in [it for it in groups if any(map(_is_ours, it.get("hooks", ())))]:
                group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del events[event]
                if not events:
                    del self._values["hooks"]

    def save(self) -> bool:
        """Whether anything changed. The encoding, line ends, indent and permissions stay."""
        if self._values == self._saved:
            return False
        indent = _INDENT.search(self._text)
        text = json.dumps(self._values, indent=indent[0] if indent else 2, ensure_ascii=False)
        text += "\n" if self._text.endswith("\n") or not self._text else ""
        text = text.replace("\n", "\r\n") if "\r\n" in self._text else text
        file = self.path.resolve()  # it may be a link into the user's dotfiles
        if file.exists() and not os.access(file, os.W_OK):
            raise self._refusal("is read-only")
        mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600
        file.parent.mkdir(parents=True, exist_ok=True)
        state.replace(file, text.encode(self._encoding, "backslashreplace"), mode=mode)
        return True

    def _refusal(self, reason: str) -> StartupError:
        return StartupError(f"{self.path} {reason}. Nothing was changed.")


def _once(pairs: list[tuple[str, Any]]) -> Json:
    """Writing the file again would drop one of two values with the same name."""
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f"{max(names, key=names.count)!r} stands twice in one object")
    return dict(pairs)


def _has_claudes_shape(values: Any) -> bool:
    def is_list_of_objects(found: Any) -> bool:
        return isinstance(found, list) and all(isinstance(it, dict) for it in found)

    events = values.get("hooks", {}) if isinstance(values, dict) else None
    return isinstance(events, dict) and all(
        is_list_of_objects(groups) and all(is_list_of_objects(it.get("hooks", [])) for it in groups)
        for groups in events.values()
    )


def _is_ours(hook: Json) -> bool:
    return f" -m {MODULE} " in str(hook.get("command"))
