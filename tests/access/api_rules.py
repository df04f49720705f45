"""Who may call each route that takes a key."""

from functools import partial

from tests.access.callers import (
    AGENTS_KEYS,
    MANAGER_KEY,
    OWNER_SIDE,
    SETTINGS_KEYS,
    SHARING_KEYS,
    WORKSPACE_KEYS,
    WRITING_KEYS,
)
from tests.access.rules import Rule

MANAGER, SETTINGS, SHARERS = MANAGER_KEY, SETTINGS_KEYS, SHARING_KEYS
WRITERS, READERS = WRITING_KEYS, AGENTS_KEYS

A = "/agents/{slug}"
TEAM = "/teams/{team_slug}"
FLEET = "/v1/workspaces/{workspace_id}/fleets/{fleet_id}/memories"
FIELDS = {"fields": [{"name": "city", "type": "text"}], "confirm": True}
JSON_SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TURN = [{"role": "user", "content": "Hello"}]
QUERY = {"query": "deeds, bees, hello, plan"}
LOGIN = {"email": "second@example.com", "password": "a second password"}
TEXT = {"text": "Likes tea"}
ENTRY = {"key": "next", "content": "Ship it"}
AS_PERSON = {
    "X-Memoryhub-Agent": "{slug}",
    "X-Memoryhub-User": "{user}",
    "X-Memoryhub-Channel": "{channel}",
    "X-Memoryhub-Subscriber": "{subscriber}",
}
FROM_MEM0 = b'{"results": [{"id": "1", "memory": "Likes tea", "user_id": "someone"}]}'


def native(line, *args, **kwargs):
    return Rule(line.replace(" /", " /api/v1/", 1), *args, **kwargs)


named = partial(native, named=True)
mem0 = partial(Rule, people=OWNER_SIDE)

SETUP = [
    native("GET /workspace", SETTINGS),
    native("PATCH /workspace", MANAGER, {"memory_enabled": False}),
    native("DELETE /workspace?confirm={workspace_id}", MANAGER),
    native("GET /workspace/erasure-preview", MANAGER),
    native("GET /workspace/export", MANAGER),
    native("POST /workspace/import", MANAGER, file=b"not an export", status=400),
    native("GET /audit", MANAGER),
    native("GET /token-usage", SETTINGS),
    native("GET /receipts", WORKSPACE_KEYS),
    native("GET /receipts/{receipt_id}", MANAGER),
    native("POST /receipts/{receipt_id}/review", MANAGER, status=409),
    native("GET /first-steps", SETTINGS),
    native("POST /receipts/{held_id}/undo", MANAGER),
    native("POST /receipts/{held_id}/finalize", MANAGER),
    native("GET /keys", MANAGER),
    native("POST /keys", MANAGER, {"name": "new"}),
    native("DELETE /keys/{key_id}", MANAGER),
    native("GET /webhooks", MANAGER),
    native("POST /webhooks", MANAGER, {"url": "nowhere", "events": ["job.failed"]}, status=400),
    native("DELETE /webhooks/{webhook_id}", MANAGER),
    native("GET /webhooks/{webhook_id}/deliveries", MANAGER),
    native("POST /webhooks/{webhook_id}/deliveries/{delivery_id}/retry", MANAGER),
    native("GET /overview", SETTINGS),
    native("GET /members", MANAGER),
    native("PATCH /members/{member_id}", MANAGER, {"role": "owner"}),
    native("DELETE /members/{member_id}", MANAGER),
    native("POST /members/{member_id}/reset-link", MANAGER),
    native("GET /invitations", MANAGER),
    native("POST /invitations", MANAGER, {"email": "new@example.com", "role": "admin"}),
    native("DELETE /invitations/{invitation_id}", MANAGER),
    native(f"POST {A}/subscribers/{{subscriber_id}}/reset-link", MANAGER),
    native("GET /agents", SETTINGS),
    native("POST /agents", MANAGER, {"slug": "new"}),
    native(f"GET {A}", SETTINGS),
    native(f"PATCH {A}", MANAGER, {"name": "Renamed"}),
    native(f"DELETE {A}", MANAGER),
    native(f"GET {A}/erasure-preview", MANAGER),
    native(f"GET {A}/retention-preview?days=30", SETTINGS),
    native(f"GET {A}/export/all", MANAGER),
    native(f"GET {A}/keys", MANAGER),
    native(f"POST {A}/keys", MANAGER, {"name": "new"}),
    native(f"GET {A}/subscribers", MANAGER),
    native(f"POST {A}/subscribers", MANAGER, {"subscriber": "new"}),
    native(f"PATCH {A}/subscribers/{{subscriber_id}}", MANAGER, {"name": "New"}),
    native(f"POST {A}/subscribers/{{subscriber_id}}/login", MANAGER, LOGIN, status=409),
    native(f"DELETE {A}/subscribers/{{subscriber_id}}", MANAGER),
    native(f"GET {A}/subscribers/{{subscriber_id}}/erasure-preview", MANAGER),
    native(f"GET {A}/subscribers/{{subscriber_id}}/widget", MANAGER),
    native(f"GET {A}/public", SETTINGS),
    native(f"PATCH {A}/public", MANAGER, {"greeting": "Hello"}),
    native(f"GET {A}/insights", SETTINGS),
    native(f"GET {A}/diagnosis", SETTINGS),
    native("GET /schema-templates", SETTINGS),
    native(f"GET {A}/schema", SETTINGS),
    native(f"PUT {A}/schema", MANAGER, FIELDS),
    native(f"POST {A}/schema/preview", MANAGER, FIELDS, reads=True),
    native(f"POST {A}/schema/draft", MANAGER, {"description": "A tutor"}),
    native(f"GET {A}/schema/versions", SETTINGS),
    native(f"GET {A}/schema/versions/{{number}}", SETTINGS),
    native(f"GET {A}/schema/json-schema", SETTINGS),
    native(f"PUT {A}/schema/json-schema", MANAGER, {"json_schema": JSON_SCHEMA, "confirm": True}),
    native(f"PUT {A}/schema/template", MANAGER, {"template": "support-desk", "confirm": True}),
]

SHARED = [
    native("GET /project-context", WORKSPACE_KEYS),
    native("POST /project-context", MANAGER, TEXT),
    native("PATCH /project-context/{statement_id}", MANAGER, TEXT),
    native("DELETE /project-context/{statement_id}", MANAGER),
    native("GET /team-blueprints", WORKSPACE_KEYS),
    native("GET /teams", WORKSPACE_KEYS),
    native("POST /teams", MANAGER, {"slug": "new"}),
    native(f"GET {TEAM}", READERS),
    native(f"PATCH {TEAM}", MANAGER, {"name": "Renamed"}),
    native(f"DELETE {TEAM}", MANAGER),
    native(f"GET {TEAM}/members", READERS),
    native(f"PUT {TEAM}/members/other", MANAGER, {"can_write": True}),
    native(f"DELETE {TEAM}/members/{{slug}}", MANAGER),
    native(f"GET {TEAM}/entries", READERS),
    native(f"POST {TEAM}/entries", SHARERS, {"entries": [ENTRY]}),
    native(f"GET {TEAM}/entries/{{key}}", READERS),
    native(f"PUT {TEAM}/entries/{{key}}", SHARERS, {"content": "Ship it"}),
    native(f"DELETE {TEAM}/entries/{{key}}", SHARERS),
    Rule(f"GET {FLEET}", READERS),
    Rule(f"DELETE {FLEET}/{{key}}", SHARERS),
    native(f"GET {A}/catalog", READERS),
    native(f"PUT {A}/catalog", SHARERS, {"names": ["orders"]}),
    native(f"GET {A}/documents", READERS),
    native(f"POST {A}/documents", SHARERS, file=b"A manual"),
    native(f"GET {A}/documents/{{knowledge_id}}/text", READERS),
    native(f"PUT {A}/documents/{{knowledge_id}}", SHARERS, file=b"A manual"),
    native(f"PATCH {A}/documents/{{knowledge_id}}", SHARERS, {"public": True}),
    native(f"DELETE {A}/documents/{{knowledge_id}}", SHARERS),
    native(f"POST {A}/documents/{{knowledge_id}}/retry", SHARERS, status=409),
    native(f"POST {A}/context", READERS, QUERY | {"user": "{user}"}, reads=True, people=OWNER_SIDE),
    native(f"POST {A}/curate", WRITERS),
    native("GET /jobs", WORKSPACE_KEYS),
    native("GET /jobs/{knowledge_job_id}", READERS),
    native("GET /jobs/{curation_job_id}", READERS),
    native("POST /jobs/{knowledge_job_id}/retry", SHARERS, status=409),
]

NOTE, DOCUMENT = f"{A}/notes/{{note_id}}", f"{A}/documents/{{document_id}}"
THREAD = f"{A}/threads/{{thread_id}}"
PERSONAL = [
    native(f"GET {A}/users", READERS),
    native(f"GET {A}/users/{{subject_id}}", READERS),
    native(f"GET {A}/curations", READERS),
    named(f"GET {A}/curations", READERS),
    named(f"GET {A}/reviews", READERS),
    named(
        f"POST {A}/context", READERS, QUERY | {"thread": "{thread}", "explain": True}, reads=True
    ),
    named(f"POST {A}/search", READERS, QUERY | {"explain": True}, reads=True),
    named(f"POST {A}/ask", READERS, {"question": "Who is this?"}, reads=True),
    named(f"POST {A}/fixes", READERS, {"output": "Error: no such file"}, reads=True),
    named(f"POST {A}/citations", READERS, {"answer": "Yes."}, reads=True),
    named(f"POST {A}/messages", WRITERS, {"thread": "new", "messages": TURN}),
    named(f"POST {A}/feedback", WRITERS, {"thread": "{thread}", "rating": "up"}),
    named(f"GET {A}/threads", READERS),
    native(f"GET {THREAD}/messages", READERS),
    native(f"GET {THREAD}/erasure-preview", READERS),
    native(f"DELETE {THREAD}", WRITERS),
    named(f"GET {A}/notes", READERS),
    named(f"POST {A}/notes", WRITERS, TEXT),
    native(f"GET {NOTE}", READERS),
    native(f"PATCH {NOTE}", WRITERS, TEXT),
    native(f"DELETE {NOTE}", WRITERS),
    native(f"POST {NOTE}/retire", WRITERS),
    native(f"POST {NOTE}/reject", WRITERS, TEXT),
    native(f"POST {A}/messages/{{message_id}}/remember", WRITERS, TEXT),
    named(f"GET {A}/glance", READERS),
    named(f"GET {A}/recalls", READERS),
    named(f"GET {A}/recalls?message={{message_id}}", READERS),
    native(f"POST {NOTE}/promote", MANAGER),
    native(f"POST {A}/notes/{{retired_id}}/reactivate", WRITERS),
    native(f"POST {A}/notes/{{merged_id}}/unmerge", WRITERS),
    named(f"GET {A}/profile", READERS),
    named(f"PATCH {A}/profile", WRITERS, {"values": {"nickname": "Al"}}),
    named(f"GET {A}/profile/history", READERS),
    named(f"GET {A}/profile/adaptations", READERS),
    named(f"DELETE {A}/profile/fields/{{name}}", WRITERS),
    named(f"GET {A}/attachments", READERS),
    named(f"POST {A}/attachments", WRITERS, {"thread": "new"}, file=b"A letter"),
    native(f"GET {DOCUMENT}", READERS),
    native(f"GET {DOCUMENT}/text", READERS),
    native(f"GET {DOCUMENT}/passages", READERS),
    native(f"GET {DOCUMENT}/file", READERS),
    native(f"POST {DOCUMENT}/retry", WRITERS, status=409),
    native(f"DELETE {DOCUMENT}", WRITERS),
    named(f"GET {A}/contradictions", READERS),
    native(
        f"POST {A}/contradictions/{{contradiction_id}}/resolve",
        WRITERS,
        {"resolution": "keep_both"},
    ),
    native(f"POST {A}/contradictions/{{contradiction_id}}/reopen", WRITERS, status=409),
    named(f"POST {A}/review", WRITERS),
    named(f"POST {A}/curate", WRITERS),
    native("GET /jobs/{job_id}", READERS),
    native("POST /jobs/{job_id}/retry", WRITERS),
    named(f"GET {A}/identities", READERS),
    named(f"POST {A}/identities", SHARERS, {"also": {"user": "new"}}, people=("direct",)),
    named(f"DELETE {A}/identities?also=new", SHARERS, status=404),
    named(f"POST {A}/pause", WRITERS),
    named(f"POST {A}/resume", WRITERS),
    named(f"POST {A}/links", WRITERS),
    named(f"GET {A}/insights", SETTINGS),
    named(f"GET {A}/diagnosis?about=bees", SETTINGS),
    named(f"GET {A}/export", READERS),
    named(f"POST {A}/import", WRITERS, file=FROM_MEM0),
    named(f"GET {A}/forget/preview", READERS),
    named(f"POST {A}/forget", WRITERS),
    named(f"POST {A}/forget/guest", WRITERS, {"name": "Nobody"}, status=404),
    named(f"GET {A}/forget/requests", READERS),
    native(f"GET {A}/forget/requests", READERS),
    native(f"DELETE {A}/forget/requests/{{request_id}}", WRITERS),
    named(f"GET {A}/tools", READERS),
    native(f"GET {A}/models", READERS),
    native(f"POST {A}/chat/completions", READERS, {"messages": TURN}, headers=AS_PERSON),
    native(f"POST {A}/exchange", READERS, QUERY | {"messages": TURN}, reads=True),
    native(f"GET {A}/contacts", READERS - {"pinned key"}),
    native(f"GET {A}/contacts/{{contact_id}}/messages", READERS - {"pinned key"}),
    native(f"DELETE {A}/contacts/{{contact_id}}", SHARERS),
]

WHOSE = {"user_id": "{user}", "agent_id": "{slug}"}
MEM0 = [
    Rule("GET /v1/ping/", WORKSPACE_KEYS),
    mem0("POST /v3/memories/add/", WRITERS, WHOSE | {"messages": TURN}),
    mem0("POST /v3/memories/search/", READERS, QUERY | {"filters": WHOSE}, reads=True),
    mem0("POST /v3/memories/", READERS, {"filters": WHOSE}, reads=True),
    mem0("DELETE /v1/memories/?user_id={user}&agent_id={slug}", WRITERS),
    mem0("GET /v1/memories/{note_id}/", READERS),
    mem0("PUT /v1/memories/{note_id}/", WRITERS, TEXT),
    mem0("DELETE /v1/memories/{note_id}/", WRITERS),
    mem0("GET /v1/memories/{note_id}/history/", READERS),
    mem0("PUT /v1/batch/", WRITERS, {"memories": [{"memory_id": "{note_id}", **TEXT}]}),
    mem0("DELETE /v1/batch/", WRITERS, {"memories": [{"memory_id": "{note_id}"}]}),
    Rule("GET /v1/entities/?agent_id={slug}", READERS),
    mem0("DELETE /v2/entities/user/{user}/?agent_id={slug}", WRITERS),
    Rule("GET /v1/event/{job_id}/", READERS),
]

TOOLS = {
    "record_agent_user_memory": (WRITERS, TEXT),
    "find_memories_by_entity": (READERS, {"entity": "zq"}),
    "list_memories": (READERS, {}),
    "get_context": (READERS, QUERY),
    "read_team_memory": (READERS, {}),
    "forget_memory": (WRITERS, {"id": "{note_id}"}),
    "forget_me": (WRITERS, {}),
    "get_user_memory": (READERS, {}),
    "query_user_memory_field": (READERS, {"field": "nickname"}),
    "get_user_adaptations": (READERS, {}),
    "update_user_memory": (WRITERS, {"values": {"nickname": "Al"}}),
    "forget_user_memory": (WRITERS, {"field": "nickname"}),
    "update_progress": (WRITERS, {"stage": "new"}),
    "publish_team_memory": (SHARERS, ENTRY),
    "delete_team_memory": (SHARERS, {"key": "plan"}),
    "memory_store": (SHARERS, ENTRY),
    "memory_recall": (READERS, {"query": "plan"}),
    "memory_list": (READERS, {}),
    "memory_forget": (SHARERS, {"key": "plan"}),
    "search_memory": (READERS, QUERY),
    "search_knowledge": (READERS, QUERY),
}
AGENT = {"agent": "{slug}"}
MANAGEMENT_TOOLS = {
    "list_agents": (SETTINGS, {}),
    "get_agent_settings": (SETTINGS, AGENT),
    "update_agent_settings": (MANAGER, AGENT | {"settings": {"name": "Renamed"}}),
    "get_memory_schema": (SETTINGS, AGENT),
    "update_memory_schema": (
        MANAGER,
        AGENT | {"memory_schema": {"fields": FIELDS["fields"]}, "confirm": True},
    ),
}


def over_rest(tool, allowed, arguments):
    body = {"arguments": arguments}
    return named(f"POST {A}/tools/{tool}", allowed, body, reads=allowed == READERS)


def over_mcp(tool, allowed, arguments, headers):
    call = {"name": tool, "arguments": arguments}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    headers = headers | {"Accept": "application/json, text/event-stream"}
    return Rule(f"POST /mcp#{tool}", allowed, body, headers=headers, reads=allowed >= SETTINGS)


RULES = [
    *SETUP,
    *SHARED,
    *PERSONAL,
    *MEM0,
    *(over_rest(tool, *rule) for tool, rule in TOOLS.items()),
    *(over_mcp(tool, *rule, AS_PERSON) for tool, rule in TOOLS.items()),
    *(over_mcp(tool, *rule, {}) for tool, rule in MANAGEMENT_TOOLS.items()),
]
