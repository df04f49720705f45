"""A backend for Anthropic's memory tool, in which each file is a note under its path."""

import asyncio
import threading
from pathlib import PurePosixPath
from typing import Any

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool

from ._transport import Sync
from ._turns import TIMEOUT_SECONDS, impatient, log_failure
from .errors import MemoryhubError
from .results import Note
from .users import User

ROOT = "/memories"
KNOWN = f"{ROOT}/already_known.md"
MOST_PER_CALL = 1000


class MemoryTool(BetaAbstractMemoryTool):
    """For a tool runner's `tools`. A read-only file shows the context block for `query`."""

    def __init__(
        self,
        user: User[Sync],
        *,
        thread: str | None = None,
        query: str = "",
        timeout: float = TIMEOUT_SECONDS,
        **options: Any,
    ) -> None:
        if not isinstance(user._transport, Sync):
            raise TypeError("Pass a user of a Memoryhub. It serves AsyncMemoryTool too.")
        super().__init__(**options)
        self._user = impatient(user, timeout, retries=1)
        self._thread, self._query = thread, query
        self._one_at_a_time = threading.Lock()  # or two edits of a file would undo each other

    def execute(self, command: Any) -> Any:
        try:
            with self._one_at_a_time:
                return super().execute(command)
        except MemoryhubError as error:
            log_failure("run the memory tool", error)
            raise ToolError(error.detail) from None

    def view(self, command: Any) -> str:
        path = _checked(command.path)
        if path == KNOWN:
            text = self._user.context(self._query, thread=self._thread).text or "Nothing yet."
        elif path not in (files := self._files()):
            return _listing(path, files)
        else:
            text = files[path].text
        first, last = command.view_range or (1, -1)
        lines = list(enumerate(text.split("\n"), 1))[max(first, 1) - 1 : None if last < 0 else last]
        numbered = "".join(f"\n{number:6}\t{line}" for number, line in lines)
        return f"Here's the content of {path} with line numbers:{numbered}"

    def create(self, command: Any) -> str:
        path = _writable(command.path)
        _check_free(path, self._files())
        if not command.file_text.strip():
            raise ToolError("A file cannot be empty. Create it with its first lines.")
        self._write(path, command.file_text)
        return f"File created successfully at: {path}"

    def str_replace(self, command: Any) -> str:
        file = self._file(command.path)
        text = f"{file.text}\n"  # a note is stored without its closing line break
        if (count := text.count(command.old_str)) != 1:
            raise ToolError(f"Nothing was replaced: old_str occurs {count} times, and not once.")
        return self._edit(file, text.replace(command.old_str, command.new_str or ""))

    def insert(self, command: Any) -> str:
        file = self._file(command.path)
        lines = file.text.split("\n")
        if not 0 <= command.insert_line <= len(lines):
            raise ToolError(f"insert_line must be from 0 to {len(lines)}.")
        lines.insert(command.insert_line, command.insert_text.removesuffix("\n"))
        return self._edit(file, "\n".join(lines))

    def delete(self, command: Any) -> str:
        """Retires, since a model also deletes to tidy up, and erasure would reach further."""
        path = _writable(command.path)
        for file in _at(path, self._files()):
            self._user.notes.retire(file.id)
        return f"Successfully deleted {path}"

    def rename(self, command: Any) -> str:
        old, new, files = _writable(command.old_path), _writable(command.new_path), self._files()
        moved = _at(old, files)
        _check_free(new, files)
        for file in moved:  # Every copy is made first, so that a failure loses nothing.
            self._write(new + file.key.removeprefix(old), file.text)
        for file in moved:
            self._user.notes.retire(file.id)
        return f"Successfully renamed {old} to {new}"

    def _files(self) -> dict[str, Note]:
        # Notes can be listed while memory is off, for people to read, but no model may get them.
        offered = self._user.tools(format="anthropic").tools
        if all(tool["name"] != "list_memories" for tool in offered):
            raise ToolError("Memory is turned off.")
        notes = self._user.notes.list(page_size=MOST_PER_CALL)
        return {note.key: note for note in notes if note.key.startswith(f"{ROOT}/")}

    def _file(self, given: str) -> Note:
        path = _writable(given)
        if file := self._files().get(path):
            return file
        raise ToolError(f"The file {path} does not exist.")

    def _edit(self, file: Note, text: str) -> str:
        if not text.strip():
            self._user.notes.retire(file.id)
            return f"The file {file.key} became empty, and was deleted."
        self._write(file.key, text)
        return f"The file {file.key} has been edited."

    def _write(self, path: str, text: str) -> None:
        """Through the server's own tool, which checks what a model writes."""
        arguments = {"key": path, "text": text}
        saved = self._user.call_tool("record_agent_user_memory", arguments, thread=self._thread)
        if saved["memory"]["text"] != text.strip():  # other case or spacing only confirms a note
            self._user.notes.update(saved["memory"]["id"], text=text)


class AsyncMemoryTool(BetaAsyncBuiltinFunctionTool):
    """For an async tool runner. It takes the arguments of `MemoryTool`, and runs it in a thread."""

    def __init__(self, user: User[Sync], **options: Any) -> None:
        self._tool = MemoryTool(user, **options)

    def to_dict(self) -> Any:
        return self._tool.to_dict()

    async def call(self, input: object) -> Any:
        return await asyncio.to_thread(self._tool.call, input)


def _checked(given: str) -> str:
    path = PurePosixPath(given)
    if not path.is_relative_to(ROOT) or ".." in path.parts:
        raise ToolError(f"A path must be under {ROOT}, with no '..' in it.")
    return str(path)


def _writable(given: str) -> str:
    path = _checked(given)
    if path == ROOT or PurePosixPath(path).is_relative_to(KNOWN):
        raise ToolError(f"{path} cannot be changed. Use a file of your own under {ROOT}.")
    return path


def _at(path: str, files: dict[str, Note]) -> list[Note]:
    """The file, or every file in the directory."""
    found = [files[key] for key in sorted(files) if PurePosixPath(key).is_relative_to(path)]
    if not (found or path == ROOT):
        raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
    return found


def _check_free(path: str, files: dict[str, Note]) -> None:
    for key in files:
        if PurePosixPath(key).is_relative_to(path) or PurePosixPath(path).is_relative_to(key):
            raise ToolError(f"{key} already exists.")


def _listing(path: str, files: dict[str, Note]) -> str:
    lines = [f"{len(file.text.encode())}B\t{file.key}" for file in _at(path, files)]
    known = [f"read-only\t{KNOWN}"] if path == ROOT else []
    return "\n".join([f"Here're the files in {path}:", *known, *lines])
