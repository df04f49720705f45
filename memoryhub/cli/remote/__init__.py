"""Commands that reach any server by URL and key. None loads Django or touches a data folder."""

from memoryhub.cli.remote import documents, hooks, listings, mcp, memory, user

COMMANDS = (
    memory.memory,
    listings.agents,
    listings.teams,
    listings.fleets,
    user.user,
    documents.documents,
    mcp.mcp,
    hooks.hooks,
)
