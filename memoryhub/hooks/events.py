"""The turn loop: context for a prompt or a failed command, and the messages when Claude stops."""

import hashlib
import json
import os
import time
from http import HTTPStatus
from pathlib import Path

from memoryhub.hooks import commands, state, transcript
from memoryhub.hooks.repository import repository_of
from memoryhub.hooks.server import Refusal, Server, TooSlow
from memoryhub.hooks.state import Json

# Each event, and the tools for which it is wanted.
EVENTS = {
    "UserPromptSubmit": (),
    "PostToolUse": transcript.SHELLS,
    "PostToolUseFailure": transcript.SHELLS,
    "Stop": (),
    "SessionEnd": (),  # a turn that was interrupted has no Stop
}
# A block stays in the conversation, and Claude Code sets aside one of over 10,000 characters.
BUDGET_TOKENS = 1000
REST_SECONDS = 30  # after the server was too slow, so that not every prompt waits for it
FLUSH_SECONDS, FLUSH_POLLS = 0.05, 6
MESSAGES_AT_ONCE = 25
_QUERY_CHARACTERS = 8000
_MAY_BE_MENDED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)  # by installing again


def answer(folder: Path, event: Json) -> str:
    """What to print for Claude Code."""
    name, session = event["hook_event_name"], Session(folder, event)
    if not session.connection:
        return ""
    if name in ("Stop", "SessionEnd"):
        session.hand_over(event.get("last_assistant_message") or "")
        return ""
    text = session.for_prompt(event["prompt"]) if name == "UserPromptSubmit" else session.fixes()
    output = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return json.dumps(output) if text else ""


class Session:
    def __init__(self, folder: Path, event: Json) -> None:
        self._event, self._thread = event, event["session_id"]
        self._root = Path(os.environ.get("CLAUDE_PROJECT_DIR") or event["cwd"])
        self.connection = state.connection_for(folder, self._root)
        self._file = state.session_file(folder, self._thread)
        self._state = state.read(self._file)
        self._unwritten = ""  # the id of a reply that is not in the transcript yet

    def for_prompt(self, prompt: str) -> str:
        if "offset" not in self._state:  # what came before the hooks is not theirs to send
            state.prune_sessions(self._file.parent)
            entries = self._entries()
            is_written = entries and entries[-1].message["content"] == prompt.strip()
            end = entries[-1].resume_at if entries else 0
            self._note(offset=entries[-1].start if is_written else end)
        return self._ask(
            "context",
            query=prompt[:_QUERY_CHARACTERS],
            thread=self._thread,
            budget_tokens=BUDGET_TOKENS,
            filters={"metadata": self._metadata()},
        )

    def fixes(self) -> str:
        command, output = self._event["tool_input"].get("command", ""), self._event.get("error")
        if output is None:
            result = self._event["tool_response"]
            output = f"{result.get('stdout', '')}\n{result.get('stderr', '')}"
            if not commands.failed_unseen(command, output):
                return ""
        if self._event.get("is_interrupt"):
            return ""
        return self._ask("fixes", output=commands.shortened(output), metadata=self._metadata())

    def hand_over(self, reply: str) -> None:
        """What cannot be sent now is sent after the next turn."""
        if "offset" not in self._state:
            prompts = [it.start for it in self._entries() if it.message["role"] == "user"]
            self._note(offset=max(prompts, default=0))
        entries = self._entries_up_to(transcript.said("assistant", reply))
        server, metadata = Server(self.connection), self._metadata()
        for first in range(0, len(entries), MESSAGES_AT_ONCE):
            batch = entries[first : first + MESSAGES_AT_ONCE]
            messages = [entry.message for entry in batch]
            try:
                server.post(
                    "messages", {"thread": self._thread, "metadata": metadata, "messages": messages}
                )
            except Refusal as refusal:
                if refusal.status not in _MAY_BE_MENDED:  # or it would hold up all that follows
                    self._note(offset=batch[-1].resume_at)
                raise
            self._note(offset=batch[-1].resume_at)
            if messages[-1].get("id") == self._unwritten:
                self._note(sent_early=self._unwritten)

    def _entries_up_to(self, reply: Json) -> list[transcript.Entry]:
        """Claude Code may stop before it has written its reply to the transcript."""
        for _ in range(FLUSH_POLLS):
            entries = self._entries()
            last = entries[-1].message if entries else {}
            has_spoken = last.get("role") == "assistant" and isinstance(last["content"], str)
            is_whole = has_spoken and reply["content"].endswith(last["content"])
            if is_whole := is_whole or not reply["content"]:
                break
            time.sleep(FLUSH_SECONDS)
        early = self._state.get("sent_early")
        for entry in entries:  # under the id that it was sent with, the server knows it
            if early and _id_of(entry.message, self._state["offset"]) == early:
                entry.message["id"], early = early, None
        if not is_whole and entries:
            resume_at = entries[-1].resume_at
            self._unwritten = _id_of(reply, resume_at)
            entries.append(transcript.Entry(reply | {"id": self._unwritten}, resume_at, resume_at))
        return entries

    def _entries(self) -> list[transcript.Entry]:
        file = Path(self._event["transcript_path"]).expanduser()
        return transcript.entries(file, self._state.get("offset", 0), self._root)

    def _ask(self, route: str, **body: object) -> str:
        if time.time() < self._state.get("rest_until", 0):
            raise TooSlow("The server was too slow a moment ago.")
        try:
            return str(Server(self.connection).post(route, body)["text"])
        except TooSlow:
            self._note(rest_until=time.time() + REST_SECONDS)
            raise

    def _metadata(self) -> Json:
        return {"repository": repository_of(self._root)}

    def _note(self, **changes: float | str) -> None:
        self._state = state.read(self._file) | changes
        state.write(self._file, self._state)


def _id_of(message: Json, offset: int) -> str:
    return hashlib.sha256(json.dumps([offset, message["content"]]).encode()).hexdigest()[:32]
