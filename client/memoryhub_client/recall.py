from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal

from ._handles import Mode, action, answer_to, read, segment
from ._transport import Plan
from .documents import Knowledge
from .results import Answer, CitedAnswer, Context, Item, Toolset
from .shared import SharedAccess


class Recall(SharedAccess[Mode]):
    """What an agent and a user both do. With no user, it covers only the shared stores."""

    @property
    def knowledge(self) -> Knowledge[Mode]:
        return Knowledge(self._transport, self._path, self._identity)

    @action
    def context(
        self,
        query: str = "",
        *,
        thread: str | None = None,
        budget_tokens: int | None = None,
        filters: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Plan[Context]:
        """What to tell the model. Options: attachment_tokens, recent_messages, explain."""
        options |= {"thread": thread, "budget_tokens": budget_tokens, "filters": filters}
        return read(Context, self._call("POST", "/context", query=query, **options))

    @action
    def search(
        self,
        query: str,
        *,
        kinds: Sequence[str] | None = None,
        limit: int | None = None,
        thread: str | None = None,
        as_of: date | str | None = None,
        filters: Mapping[str, Any] | None = None,
        explain: bool | None = None,
    ) -> Plan[list[Item]]:
        """Best first. By default among notes, passages and messages.

        `filters` takes `metadata`, `since`, `until` and `note_kinds`, as it does for `context`.
        """
        options = {"kinds": kinds, "limit": limit, "thread": thread, "as_of": as_of}
        call = self._call(
            "POST", "/search", query=query, filters=filters, explain=explain, **options
        )
        return [Item.parse(row) for row in (yield from answer_to(call))["results"]]

    @action
    def cite(
        self,
        answer: str,
        *,
        format: Literal["markdown", "html", "slack", "text"] | None = None,
        thread: str | None = None,
    ) -> Plan[CitedAnswer]:
        """Turn the handles in a model's answer into links, and drop invented ones."""
        call = self._call("POST", "/citations", answer=answer, format=format, thread=thread)
        return read(CitedAnswer, call)

    @action
    def ask(
        self, question: str, *, format: Literal["markdown", "html", "slack", "text"] | None = None
    ) -> Plan[Answer]:
        """Have the server's language model answer a question about the user, with citations."""
        return read(Answer, self._call("POST", "/ask", question=question, format=format))

    @action
    def tools(
        self, *, format: Literal["openai", "anthropic"] = "openai", thread: str | None = None
    ) -> Plan[Toolset]:
        """Tool definitions to hand to a model, with a suggested system prompt."""
        return read(Toolset, self._call("GET", "/tools", format=format, thread=thread))

    @action
    def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None = None,
        *,
        thread: str | None = None,
        throwaway: bool | None = None,
    ) -> Plan[dict[str, Any]]:
        """Run a model's tool call. Hand it the result, or on an error the error's `detail`."""
        fields = {"arguments": arguments, "thread": thread, "throwaway": throwaway}
        return answer_to(self._call("POST", f"/tools/{segment(name)}", **fields))
