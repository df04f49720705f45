from typing import Any

from django.db import connection

from apps import llm
from apps.core.errors import Conflict, Unavailable
from apps.learning.llm import draft_schema
from apps.learning.services.usage import record_tokens, tokens_left
from apps.workspaces.callers import Ability, Caller


def propose_schema(caller: Caller, description: str) -> dict[str, Any]:
    """A schema drafted by the language model, for the owner to edit and save."""
    caller.require(Ability.MANAGE)
    if not llm.is_configured():
        raise Conflict(
            "Drafting needs a language model: set MEMORYHUB_LLM_MODEL, or start from a template.",
            code="no_language_model",
        )
    if tokens_left(caller.workspace) == 0:
        raise Conflict("Today's token cap for this workspace is used up.", code="over_budget")
    if not connection.in_atomic_block:
        connection.close()  # back to the pool while the model writes
    try:
        answer = draft_schema(description)
    except llm.ModelError as error:
        record_tokens(caller.workspace, error.tokens_used)
        raise Unavailable(str(error), code="model_failed") from None
    record_tokens(caller.workspace, answer.tokens_used)
    return answer.value
