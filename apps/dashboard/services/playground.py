from dataclasses import dataclass

from apps.conversations.services import Turn, add_messages
from apps.recall import services as recall
from apps.recall.services.context import Context
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity


@dataclass(frozen=True)
class Played:
    context: Context
    turn: Turn


def play_turn(caller: Caller, who: Identity, thread: str, text: str) -> Played:
    """One turn as an agent takes it: ask for context, then hand over what was said."""
    context = recall.context(caller, who.agent, who, text, thread=thread, explain=True)
    messages = [{"role": "user", "content": text}]
    return Played(context, add_messages(caller, who, thread=thread, messages=messages))
