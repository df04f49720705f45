"""Answers a question about a user from their memory. Nothing of it is recorded as a turn."""

from apps import llm
from apps.core import limits
from apps.core.locks import release_connection
from apps.integrations.chat.relay import check_may_ask
from apps.language.secrets import mask_secrets
from apps.learning.services import usage
from apps.recall import services as recall
from apps.recall.services.citations import Cited
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity

BUDGET_TOKENS = 3000  # with the answer, it fits the smallest usual context window

_INSTRUCTIONS = """\
Answer a question about one user from the memory below and from nothing else. "User" there, and \
"I" in their notes and messages, is that person. Be brief, and use the question's language. After \
each claim put the [handle] of the item that it rests on. If the memory does not hold the answer, \
say so."""


def ask(caller: Caller, who: Identity, question: str, *, format: str, base_url: str) -> Cited:
    """Raises ``ModelError``."""
    limits.check_size(question, limits.QUERY_BYTES, "question")
    agent, question = who.agent, mask_secrets(question)
    check_may_ask(agent.workspace)
    context = recall.context(caller, agent, who, question, budget_tokens=BUDGET_TOKENS)
    briefing = f"{_INSTRUCTIONS}\n\n{context.text or 'Nothing is known of this user.'}"
    said = (("system", briefing), ("user", question))
    request = {"messages": [{"role": role, "content": text} for role, text in said]}
    release_connection()
    completion = llm.chat(request)
    usage.record_tokens(agent.workspace, llm.tokens_of(request, completion))
    message = completion["choices"][0]["message"]
    if not (answer := llm.text_of(message)):
        reason = llm.Failure.REFUSED if message.get("refusal") else llm.Failure.UNUSABLE_REPLY
        raise llm.ModelError(reason)
    return recall.cite(caller, agent, who, answer, format=format, base_url=base_url)
