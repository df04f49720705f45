"""Memory's part in one turn: the briefing, the tools, the citations and the record."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction

from apps.conversations import services as conversations
from apps.core.errors import Refused
from apps.core.ids import uuid7
from apps.core.limits import MESSAGE_BYTES, strings
from apps.core.locks import release_connection
from apps.integrations import tools
from apps.integrations.chat.history import Json, without_links
from apps.integrations.chat.placing import Heard
from apps.integrations.tools.prompt import WRITERS, system_prompt
from apps.language.sentences import sentence_spans
from apps.privacy.models import Receipt
from apps.privacy.redaction import terms_of
from apps.recall import services as recall
from apps.recall.rendering import Citation
from apps.workspaces import access
from apps.workspaces.api.problems import as_problem
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent
from apps.workspaces.services import ensure_subject

logger = logging.getLogger(__name__)

_ADDING = {*WRITERS, "update_progress"}


@contextmanager
def tolerated(step: str) -> Iterator[None]:
    """For a step that a reply can do without. A wait follows, so the connection goes back."""
    try:
        yield
    except Exception:
        logger.exception("A chat turn went on after this step failed: %s", step)
    finally:
        release_connection()


class Memory:
    """A context and nothing else: no tools, no citations and no record."""

    def __init__(self, agent: Agent, context: recall.Context | None = None) -> None:
        self.agent, self.context = agent, context
        self.tools: dict[str, Json] = {}

    def briefing(self, tool_names: Collection[str]) -> str:
        advice = system_prompt(tool_names, sensitive_topics=self.agent.sensitive_topics)
        return f"{advice}\n\n{self.context.text}" if self.context and self.context.text else advice

    def run(self, name: str, arguments: str) -> Json:
        return {"error": "There is no such tool.", "code": "unknown_tool"}

    def resolve(self, handles: Sequence[str]) -> Sequence[Citation]:
        return ()

    def record(self, reply: Json | None) -> None:
        pass


class UserMemory(Memory):
    """One user's memory on the server."""

    def __init__(
        self,
        caller: Caller,
        who: Identity,
        heard: Heard,
        *,
        tool_names: Collection[str] = tools.TOOLS,
        base_url: str = "",
        keeps_links: bool = False,
        for_guest: bool = False,
    ) -> None:
        """``keeps_links`` leaves the citations in the stored reply.

        ``for_guest`` records the turn in the user's thread, and opens none of their memory to it.
        """
        super().__init__(who.agent)
        self.turn: conversations.Turn | None = None
        self._caller, self._who, self._heard = caller, who, heard
        self._recalled = None if for_guest else who
        self._thread = "" if for_guest else heard.thread
        tool_names = () if for_guest else tool_names
        self._base_url, self._keeps_links = base_url, keeps_links
        self._started = uuid7()
        self._subject_id: UUID | None = None
        self._session = tools.Session(
            caller,
            who.agent,
            who,
            heard.thread,
            heard.throwaway,
            just_said=[heard.query],
            just_from_mcp=heard.from_mcp,
        )
        with tolerated("finding the user"):
            self._subject_id = self._find_or_add_subject()
        with tolerated("recall"):
            self.context = recall.context(
                caller, who.agent, self._recalled, heard.query, thread=self._thread
            )
        with tolerated("listing tools"):
            self.tools = {
                each.name: tools.describe(each, self._session, "openai")
                for each in (tools.offered(self._session) if tool_names else ())
                if each.name in tool_names
            }

    def run(self, name: str, arguments: str) -> Json:
        if name not in self.tools:
            return super().run(name, arguments)
        with tolerated("a tool"):
            try:
                return self._call(name, arguments)
            except Exception as error:
                if (problem := as_problem(error)) is None:
                    raise
                return {"error": problem.detail, "code": problem.code}
        return {"error": "Memory is unavailable just now. Go on without it.", "code": "unavailable"}

    def resolve(self, handles: Sequence[str]) -> Sequence[Citation]:
        marks = " ".join(f"[{handle}]" for handle in handles)
        with tolerated("citing"):
            where = {"thread": self._thread, "base_url": self._base_url}
            return recall.cite(self._caller, self.agent, self._recalled, marks, **where).citations
        return ()

    def record(self, reply: Json | None) -> None:
        if not self._caller.can(Ability.WRITE_MEMORY):
            return
        heard = self._heard
        with tolerated("recording"), transaction.atomic():
            messages = [*heard.messages, *([self._to_store(reply)] if reply else [])]
            turn = conversations.add_messages(
                self._caller,
                self._who,
                thread=heard.thread,
                messages=messages,
                throwaway=heard.throwaway,
            )
            if turn.thread and self._subject_id not in (None, turn.thread.subject_id):
                transaction.set_rollback(True)  # they were erased while the model was answering
            else:
                self.turn = turn

    def _find_or_add_subject(self) -> UUID | None:
        """Added before the model is asked, so that an erasure in the meantime shows."""
        if subject := access.find_subject(self._caller, self._who):
            return subject.id
        if not self._caller.can(Ability.WRITE_MEMORY):
            return None
        with transaction.atomic():
            return ensure_subject(self._caller, self._who).id

    def _call(self, name: str, arguments: str) -> Json:
        session, tool = replace(self._session), tools.TOOLS[name]  # without what it had cached
        if name in WRITERS and self._heard.withdrawn:
            self._check_not_withdrawn(tools.checked(arguments, tool.parameters(session)))
        with transaction.atomic() if name in _ADDING else nullcontext():
            if name in _ADDING and self._something_was_forgotten():
                raise Refused(
                    "Something was forgotten during this turn, so nothing more is stored in it.",
                    code="forgotten",
                )
            result = tools.call(session, name, arguments)
        if "receipt_id" in result:  # it knows of this erasure, and may store a replacement
            self._started = uuid7()
        return result

    def _check_not_withdrawn(self, arguments: dict[str, Any]) -> None:
        if terms_of(" ".join(strings(list(arguments.values())))) & self._heard.withdrawn:
            raise Refused(
                "This comes from earlier messages that are not on record, and may have been "
                "forgotten. Store only what the user says from now on.",
                code="forgotten",
            )

    def _to_store(self, reply: Json) -> Json:
        text = reply["content"] or ""
        if self._something_was_forgotten():
            text = ""  # it was written from a context that still held it
        text = text if self._keeps_links else without_links(text)
        if withdrawn := self._heard.withdrawn:
            sentences = [text[start:end] for start, end in sentence_spans(text)]
            kept = [each for each in sentences if not terms_of(each) & withdrawn]
            text = text if kept == sentences else " ".join(kept)
        text = text.encode(errors="replace")[:MESSAGE_BYTES].decode(errors="ignore")
        return {"role": "assistant", "content": text, "id": self._heard.reply_id(reply)}

    def _something_was_forgotten(self) -> bool:
        if self._subject_id is None:
            return False
        # The lock makes an erasure that is under way finish first.
        subjects = self.agent.subjects.filter(id=self._subject_id)
        if not subjects.select_for_update(no_key=True).exists():
            return True
        since = Receipt.objects.filter(workspace_id=self.agent.workspace_id, id__gt=self._started)
        return since.filter(subject_id=self._subject_id).exists()
