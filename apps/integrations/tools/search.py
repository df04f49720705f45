from apps.integrations.tools.base import (
    Result,
    Session,
    arguments,
    count,
    has_user,
    memory_is_on,
    string,
    tool,
)
from apps.recall import services as recall
from apps.recall.items import Kind
from apps.workspaces.callers import Ability

QUERY = arguments("query", query=string("What to look for, in plain words."), limit=count(5, 50))


@tool(Ability.READ_MEMORY, has_user, memory_is_on, takes=QUERY)
def search_memory(session: Session, query: str, limit: int = 5) -> Result:
    """Search what is remembered about this user and their past conversations, when the memory
    context does not hold what you need. The best match is first; a low score may be unrelated."""
    return _search(session, query, limit, Kind.NOTE, Kind.MESSAGE)


@tool(Ability.READ_SHARED, takes=QUERY)
def search_knowledge(session: Session, query: str, limit: int = 5) -> Result:
    """Search this agent's documents, and any files that this user attached. Each passage comes
    with its document and a handle to cite."""
    return _search(session, query, limit, Kind.PASSAGE)


@tool(
    Ability.READ_SHARED,
    takes=arguments(query=string("The user's request, or the task at hand, in plain words.")),
)
def get_context(session: Session, query: str = "") -> Result:
    """Get the memory context for a task: who the user is, their standing instructions, and the
    notes, past conversations, team entries and documents that bear on it. Call it as you start on
    a request, unless you were given a <memory_context> block for it."""
    thread = session.thread_name or ""
    found = recall.context(session.caller, session.agent, session.who, query, thread=thread)
    return {"text": found.text, "tokens": found.tokens, "omitted": found.omitted}


def _search(session: Session, query: str, limit: int, *kinds: Kind) -> Result:
    items = recall.search(
        session.caller,
        session.agent,
        session.who,
        query,
        kinds=kinds,
        limit=limit,
        thread=session.thread_name or "",
    )
    return {"results": [item.as_dict() for item in items]}


TOOLS = [get_context, search_memory, search_knowledge]
