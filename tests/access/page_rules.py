"""Who may open and submit each page. Every address has a rule for both GET and POST."""

from tests.access.callers import ADMINS, ANYONE, END_USERS, LOGINS, MEMBERS, NOBODY, OWNERS
from tests.access.rules import Rule


def page(address, readers, writers=NOBODY, body=None, **options):
    return [
        Rule(f"GET {address}", readers),
        Rule(f"POST {address}", writers, body, form=True, **options),
    ]


def form(address, allowed, body=None, **options):
    return page(address, allowed, allowed, body, **options)


def flat(*groups):
    return [rule for group in groups for rule in group]


A = "/agents/{slug}"
SETUP, TEAM = f"{A}/memory", "/teams/{team_slug}"
DOCUMENT = f"{A}/knowledge/{{knowledge_id}}"
TEXT = {"text": "Likes tea", "kind": "fact", "scope": "user"}
ENTRY = {"key": "next", "content": "Ship it", "category": "core"}

PUBLIC = flat(
    page("/api/schema", ANYONE),
    page("/api/docs", ANYONE),
    form("/login", ANYONE, {"username": "admin@example.com", "password": "wrong"}),
    form("/login/sso", NOBODY),  # while it is not set up
    form("/login/sso/callback", NOBODY),
    form("/logout", ANYONE),
    form("/password/forgot", ANYONE),
    form("/password/reset/{workspace_id}/made-up", NOBODY),
    form("/invitations/made-up", NOBODY),
    form("/me/open/made-up", NOBODY),
    form("/me/leave", ANYONE),
    form("/admin", ANYONE),
    form("/admin/login/", ANYONE),
    form("/password", LOGINS),
    page("/.well-known/oauth-protected-resource", ANYONE),
    page("/.well-known/oauth-protected-resource/mcp", ANYONE),
    page("/.well-known/oauth-authorization-server", ANYONE),
    *(
        [Rule(f"GET /oauth/{name}", NOBODY), Rule(f"POST /oauth/{name}", ANYONE)]
        for name in ("register", "token", "revoke")
    ),
)


def public_chat(door):
    """Anyone may start one. A known user's id, sent as the token, opens nothing of theirs."""
    address, ours = f"/chat/{{agent_id}}/{door}", {"Origin": "http://testserver"}
    posing = {"token": "{user}"}
    bodies = {"open": posing, "say": posing | {"text": "Hello"}, "forget": posing, "link": posing}
    return [
        Rule(f"POST {address}/open", ANYONE, headers=ours, reads=True),
        *(Rule(f"POST {address}/{it}", NOBODY, body, headers=ours) for it, body in bodies.items()),
        *(Rule(f"GET {address}/{action}", NOBODY) for action in bodies),
    ]


CHATS = flat(
    page("/chat/{agent_id}", ANYONE),
    *map(public_chat, ["page", "plain", "subscribers/{subscriber_id}"]),
)

WORKSPACE = flat(
    page("/", MEMBERS),
    page("/first-steps", OWNERS),
    form("/workspace", MEMBERS, {"workspace": "{workspace_id}"}),
    form("/jobs/retry", OWNERS),
    [
        Rule(f"{it} /oauth/authorize", OWNERS, form=it == "POST", status=400)
        for it in ("GET", "POST")
    ],
    form("/jobs/{job_id}/retry", OWNERS),
    form("/new-agent", OWNERS, {"slug": "new", "name": "New"}),
    page(A, MEMBERS),
    page(SETUP, MEMBERS, OWNERS, {"name": "Renamed", "review_idle_minutes": 5}),
    page(f"{SETUP}/retention?retention_days=30", OWNERS),
    form(f"{SETUP}/delete", OWNERS, {"confirm": "{slug}"}),
    page(f"{SETUP}/schema", MEMBERS),
    page(f"{SETUP}/schema/export", MEMBERS),
    form(f"{SETUP}/schema/confirm", OWNERS),
    form(f"{SETUP}/schema/template", OWNERS, {"template": "support-desk"}),
    form(f"{SETUP}/schema/stages", OWNERS, {"name": "active"}),
    form(f"{SETUP}/schema/stages/remove?name=new", OWNERS, {"name": "new"}),
    page(f"{SETUP}/keys", OWNERS),
    form(f"{SETUP}/keys/new", OWNERS, {"name": "new"}),
    form(f"{SETUP}/keys/{{key_id}}/revoke", OWNERS),
    page(f"{SETUP}/subscribers", OWNERS),
    form(f"{SETUP}/subscribers/new", OWNERS, {"external_id": "new"}),
    form(f"{SETUP}/subscribers/{{subscriber_id}}/name", OWNERS, {"name": "New"}),
    form(f"{SETUP}/subscribers/{{subscriber_id}}/login", ADMINS),
    form(f"{SETUP}/subscribers/{{subscriber_id}}/delete", OWNERS),
    page(f"{SETUP}/public", MEMBERS, OWNERS, {"greeting": "Hello"}),
    page(f"{SETUP}/contacts", OWNERS),
    page(f"{SETUP}/contacts/{{contact_id}}", OWNERS),
    form(f"{SETUP}/contacts/{{contact_id}}/forget", OWNERS),
    page(f"{SETUP}/catalog", MEMBERS),
    form(f"{SETUP}/catalog/edit", OWNERS, {"names": "orders"}),
    page(f"{A}/knowledge", MEMBERS),
    form(f"{A}/knowledge/upload", OWNERS, file=b"A manual"),
    page(DOCUMENT, MEMBERS),
    page(f"{DOCUMENT}/file", MEMBERS),
    form(f"{DOCUMENT}/replace", OWNERS, file=b"A manual"),
    form(f"{DOCUMENT}/public", OWNERS),
    form(f"{DOCUMENT}/private", OWNERS),
    form(f"{DOCUMENT}/retry", OWNERS),
    form(f"{DOCUMENT}/delete", OWNERS),
    page(f"{A}/knowledge/{{document_id}}/file", NOBODY),  # an attachment is not knowledge
    page("/teams", MEMBERS),
    form("/new-team", OWNERS, {"slug": "new", "name": "New", "kind": "team"}),
    page(TEAM, MEMBERS),
    page("/teams/runs", MEMBERS),
    form(f"{TEAM}/edit", OWNERS, {"name": "Renamed"}),
    form(f"{TEAM}/delete", OWNERS, {"confirm": "{team_slug}"}),
    page(f"{TEAM}/entries", MEMBERS),
    form(f"{TEAM}/entries/new", OWNERS, ENTRY),
    form(f"{TEAM}/entries/{{entry_id}}", OWNERS, ENTRY),
    form(f"{TEAM}/entries/{{entry_id}}/forget", OWNERS),
    page(f"{A}/users", OWNERS),
    page(f"{A}/insights", MEMBERS),
    form(f"{A}/contradictions/{{contradiction_id}}", OWNERS, {"resolution": "keep_both"}),
    form(f"{A}/contradictions/{{contradiction_id}}/reopen", OWNERS),
    form(f"{A}/playground", OWNERS),
    page(f"{A}/playground/transcript?thread=playground", OWNERS),
    page(f"{A}/playground/context?thread=playground", OWNERS),
    page(f"{A}/diagnosis", OWNERS),
    page(f"{A}/erasures", OWNERS),
)


def persons_pages(root, allowed):
    return flat(
        *(page(root + tab, allowed) for tab in ["", "/profile", "/threads", "/attachments"]),
        page(f"{root}/export", allowed),
        page(f"{root}/threads/{{thread_id}}", allowed),
        page(f"{root}/attachments/{{document_id}}", allowed),
        form(f"{root}/requests/{{request_id}}/dismiss", allowed),
        form(f"{root}/notes/{{note_id}}/pin", allowed),
        form(f"{root}/notes/{{note_id}}/unpin", allowed),
        form(f"{root}/notes/{{note_id}}/retire", allowed),
        form(f"{root}/notes/{{note_id}}/reject", allowed, TEXT),
        form(f"{root}/notes/{{retired_id}}/reactivate", allowed),
        form(f"{root}/notes/{{note_id}}/forget", allowed),
        form(f"{root}/profile/edit?field=nickname", allowed, {"value": "Al"}),
        form(f"{root}/profile/{{value_id}}/forget", allowed),
        form(f"{root}/threads/{{thread_id}}/forget", allowed),
        form(f"{root}/attachments/{{document_id}}/delete", allowed),
        *(form(f"{root}/{action}", allowed) for action in ["pause", "resume", "forget"]),
    )


USER = f"{A}/users/{{subject_id}}"
PERSONAL = flat(
    persons_pages("/me", END_USERS),
    persons_pages(USER, OWNERS),
    *(form(f"/receipts/{{held_id}}/{action}", OWNERS) for action in ["undo", "finalize"]),
    *(form(f"/me/receipts/{{held_id}}/{action}", END_USERS) for action in ["undo", "finalize"]),
    form(f"{USER}/notes/new", OWNERS, TEXT),
    form(f"{USER}/notes/{{note_id}}/edit", OWNERS, TEXT),
    form(f"{USER}/notes/{{merged_id}}/unmerge", OWNERS),
    form(f"{USER}/progress", OWNERS),
    page(f"{USER}/notes", OWNERS),
    page(f"{USER}/recalls", OWNERS),
    page(f"{USER}/recalls?message={{message_id}}", OWNERS),
    form(f"{USER}/messages/{{message_id}}/remember", OWNERS, TEXT),
    form(f"{USER}/identities/link", OWNERS, {"user": "", "channel": "slack"}),
    form(f"{USER}/identities/made-up/unlink", NOBODY),
    form(f"{USER}/ask", OWNERS, {"question": "Who is this?"}),
    form(f"{USER}/import", OWNERS),
    page(f"{USER}/import/{{job_id}}", OWNERS),
    page(f"{USER}/timeline", OWNERS),
    page(f"{USER}/insights", OWNERS),
    page("/memory/{note_id}", OWNERS | END_USERS),
    page("/memory/message/{message_id}", OWNERS | END_USERS),
    page("/memory/profile/{value_id}", OWNERS | END_USERS),
    page("/memory/summary/{summary_id}", OWNERS | END_USERS),
    page("/memory/passage/{passage_id}", OWNERS | END_USERS),
    page("/memory/passage/{knowledge_passage_id}", MEMBERS),
    page("/memory/entry/{entry_id}", MEMBERS),
    page("/memory/project/{statement_id}", MEMBERS),
)


def in_admin(model, id_name, on_row="", on_list=""):
    row = f"/admin/{model}/{{{id_name}}}"
    return flat(
        form(f"/admin/{model}/", ADMINS),
        *(form(f"/admin/{model}/{name}/", ADMINS) for name in on_list.split()),
        form(f"{row}/change/", ADMINS),
        *(form(f"{row}/{name}/", ADMINS, TEXT) for name in ["history", *on_row.split()]),
    )


ADMIN = flat(
    form("/admin/", ADMINS),
    form("/admin/jsi18n/", ADMINS),
    in_admin("audit/entry", "audit_id", on_list="export"),
    in_admin("conversations/thread", "thread_id", "delete"),
    in_admin("jobs/job", "job_id", "retry"),
    in_admin("integrations/contact", "contact_id", "delete"),
    in_admin("knowledge/document", "document_id", "retry delete", "attachments"),
    in_admin("learning/curationrun", "curation_id"),
    in_admin("memories/note", "note_id", "edit promote retire reactivate delete", "candidates"),
    in_admin("memories/projectstatement", "statement_id", "edit delete", "add"),
    in_admin("privacy/receipt", "receipt_id", "review"),
    form("/admin/privacy/receipt/{held_id}/undo/", ADMINS),
    in_admin("schemas/fieldvalue", "value_id", "delete"),
    in_admin("schemas/schema", "schema_id"),
    in_admin("teams/entry", "entry_id", "delete"),
    in_admin("teams/team", "fleet_id"),
    in_admin("webhooks/webhook", "webhook_id", "retry delete", "add"),
    in_admin("workspaces/agent", "agent_id", "curate export delete"),
    in_admin("workspaces/apikey", "key_id", "delete", "add"),
    in_admin("workspaces/invitation", "invitation_id", "delete", "add"),
    in_admin("workspaces/member", "member_id", "role reset delete", "add"),
    in_admin("workspaces/subject", "subject_id", "pause resume export delete"),
    in_admin("workspaces/subscriber", "subscriber_id", "reset delete"),
    in_admin("workspaces/workspace", "workspace_id", on_list="export delete"),
)

RULES = [*PUBLIC, *CHATS, *WORKSPACE, *PERSONAL, *ADMIN]
