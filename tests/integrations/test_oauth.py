import asyncio
import base64
import hashlib
import queue
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
import pytest
import time_machine
from django.db import transaction
from django.test import Client
from django.utils import timezone
from mcp import Client as McpClient
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from oauth2_provider.models import AccessToken, RefreshToken

from apps.audit import ledger
from apps.audit.models import Entry
from apps.integrations.oauth import hosts, tokens
from apps.privacy.services import credentials, replaying
from apps.workspaces import services
from apps.workspaces.models import ApiKey, Member
from tests.conftest import Api
from tests.support.browser import PHONE, assert_accessible
from tests.support.scan import tables_holding

CALLBACK, VERIFIER = "http://127.0.0.1:9/callback", "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode()[:-1]


def test_a_host_connects_with_only_the_url(server, live_workspace, live_agent, open_browser):
    opened, slug = queue.Queue(), live_agent["slug"]

    async def open_url(url):
        opened.put(url)

    async def host():
        async with httpx2.AsyncClient(auth=BrowserAuth("Editor", open_url=open_url)) as http:
            transport = streamable_http_client(f"{server.url}/mcp", http_client=http)
            async with asyncio.timeout(90), McpClient(transport) as client:
                await client.call_tool("record_agent_user_memory", {"text": "Has a greyhound."})

    # The client stops listening before the browser asks it for an icon.
    page = open_browser(viewport=PHONE, refusals=["net::ERR_CONNECTION_REFUSED"])
    with ThreadPoolExecutor() as pool:
        session = pool.submit(asyncio.run, host())
        page.goto(opened.get(timeout=60))
        page.fill("[name=username]", live_workspace.email)
        page.fill("[name=password]", live_workspace.password)
        page.get_by_role("button", name="Log in").click()
        page.get_by_label("Agent").select_option(label=slug)
        page.get_by_label("User").fill("Åsa")
        assert_accessible(page)
        page.get_by_role("button", name="Allow").click()
        session.result()

    notes = live_workspace.api.get(f"/agents/{slug}/notes", params={"user": "Åsa"}).json()
    assert [note["text"] for note in notes["results"]] == ["Has a greyhound."]
    page.goto(f"/agents/{slug}/memory/keys")
    row = page.get_by_role("listitem").filter(has_text="Editor").inner_text()
    assert "Pinned to Åsa" in row
    assert f"allowed by {live_workspace.email}" in row


class Host:
    """Takes each step by itself, in this process."""

    def __init__(self, agent, member, method="none"):
        self.agent, self.http, self.browser = agent, Client(), Client()
        self.browser.force_login(member.login)
        described = {"redirect_uris": [CALLBACK], "token_endpoint_auth_method": method}
        made = self.http.post("/oauth/register", described, "application/json").json()
        self.client = {name: made[name] for name in ("client_id", "client_secret") if name in made}

    def ask(self, form=None, **changes):
        query = {
            "client_id": self.client["client_id"],
            "redirect_uri": CALLBACK,
            "response_type": "code",
            "state": "s1",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": "http://testserver/mcp",
        }
        form = {"agent": self.agent.id, "user": "ada-7", "channel": "api", **(form or {})}
        given = {name: it for name, it in (query | changes).items() if it}
        return self.browser.post(f"/oauth/authorize?{urlencode(given)}", form)

    def send(self, route, **form):
        body = urlencode(self.client | form)
        return self.http.post(f"/oauth/{route}", body, "application/x-www-form-urlencoded")

    def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK} | changes
        return self.send("token", grant_type="authorization_code", **form)

    def connect(self, form=None, **changes):
        self.tokens = self.redeem(answer_in(self.ask(form, **changes))["code"]).json()
        return self

    def refresh(self):
        old = self.tokens["refresh_token"]
        answer = self.send("token", grant_type="refresh_token", refresh_token=old)
        self.tokens = answer.json() if answer.status_code == 200 else self.tokens
        return answer.status_code == 200

    def list_tools(self, **headers):
        headers |= {
            "Authorization": f"Bearer {self.tokens['access_token']}",
            "Accept": "application/json, text/event-stream",
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return self.http.post("/mcp", body, "application/json", headers=headers)

    @property
    def works(self):
        return self.list_tools().status_code == 200


def answer_in(response):
    return dict(parse_qsl(urlsplit(response["Location"]).query))


@pytest.fixture
def host(agent, member, settings):
    settings.PUBLIC_REQUESTS_PER_MINUTE = 1000
    return lambda role="owner", **options: Host(agent, member(role), **options)


def test_a_code_is_used_once_with_its_verifier_and_nothing_usable_is_stored(host):
    host = host(method="client_secret_post")
    code = answer_in(host.ask())["code"]
    assert not tables_holding(code)

    for wrong in ({"code_verifier": "w" * 50}, {"resource": "http://testserver/api"}):
        assert host.redeem(code, **wrong).status_code == 400
    assert host.redeem(code, client_secret="wrong").status_code == 401
    assert host.redeem(code, client_id="\x00").status_code in (400, 401)
    host.tokens = host.redeem(code).json()

    assert host.works
    assert host.redeem(code).json()["error"] == "invalid_grant"
    secrets = [host.tokens["access_token"], host.tokens["refresh_token"]]
    assert not any(map(tables_holding, [*secrets, host.client["client_secret"]]))
    assert tables_holding("ada-7") == {"workspaces_subject"}
    assert {"key.grant", "key.renew"} <= set(Entry.objects.values_list("event", flat=True))


def test_a_registration_is_audited_for_as_long_as_it_is_kept(host, api, monkeypatch):
    used, idle = (it.client["client_id"] for it in (host().connect(), host("viewer")))
    registered = Entry.objects.filter(event="host.register").order_by("id")
    assert [str(it.object_ids[0]) for it in registered.all()] == [used, idle]
    assert used in api.get("/audit", event="host.allow").text
    assert idle not in api.get("/audit").text

    monkeypatch.setattr(hosts, "IDLE_HOSTS_KEPT", 0)
    hosts.prune()

    assert [str(it.object_ids[0]) for it in registered.all()] == [used]


def test_a_token_reaches_one_user_at_one_address_for_an_hour(host):
    host = host().connect(scope="read offline_access")
    tools = {tool["name"] for tool in host.list_tools().json()["result"]["tools"]}

    assert host.tokens["scope"] == "read"
    assert "search_memory" in tools
    assert "record_agent_user_memory" not in tools
    assert host.list_tools(**{"X-Memoryhub-User": "bo"}).status_code == 404
    assert host.list_tools(Host="localhost").status_code == 401
    assert Api(host.tokens["access_token"]).get("/agents/helper/notes").status_code == 401
    with time_machine.travel(timezone.now() + timedelta(days=80)):
        assert "resource_metadata=" in host.list_tools()["WWW-Authenticate"]
        assert host.refresh()
        assert host.works
    with time_machine.travel(timezone.now() + timedelta(days=171)):
        assert not host.refresh()


def test_a_faulty_or_denied_request_grants_nothing(host):
    host, viewer = host(), host("viewer")
    for fault in (
        {"code_challenge": ""},
        {"code_challenge_method": "plain"},
        {"response_type": "token"},
        {"redirect_uri": "http://127.0.0.1:9/other"},
        {"redirect_uri": "http://127.0.0.1:port/callback"},
        {"resource": "http://testserver/api"},
        {"client_id": "unknown"},
    ):
        assert host.ask(**fault).status_code == 400, fault
    for beyond in ({"channel": "web"}, {"user": " "}, {"agent": "other"}):
        assert host.ask(beyond).context["form"].errors
    assert viewer.ask().status_code == 403
    denied = answer_in(host.ask({"deny": ""}))

    assert denied == {"error": "access_denied", "state": "s1", "iss": "http://testserver"}
    assert not ApiKey.objects.filter(ApiKey.IS_GRANT).exists()
    for uris in (["http://host.example/"], ["javascript:x"], ["http://["], [], "https://a.example"):
        refused = host.http.post("/oauth/register", {"redirect_uris": uris}, "application/json")
        assert refused.json()["error"] == "invalid_client_metadata"


@pytest.mark.parametrize(
    "ending", ["host", "reuse", "key", "demoted", "removed", "out of reach", "erased"]
)
def test_a_grant_that_has_ended_stays_ended_after_a_restore(
    ending, host, api, system, member, settings, tmp_path
):
    stored = {**settings.STORAGES["ledger"], "OPTIONS": {"location": tmp_path}}
    settings.STORAGES = settings.STORAGES | {"ledger": stored}
    granter = services.change_role(system, member("owner"), "admin")
    host = host().connect({"channel": "web" if ending == "out of reach" else "api"})
    key, first = ApiKey.objects.get(ApiKey.IS_GRANT), host.tokens
    assert host.refresh()
    assert host.works
    backup = transaction.savepoint()

    {
        "host": lambda: host.send("revoke", token=host.tokens["refresh_token"]),
        "reuse": lambda: host.send(
            "token", grant_type="refresh_token", refresh_token=first["refresh_token"]
        ),
        "key": lambda: api.delete(f"/keys/{key.id}"),
        "demoted": lambda: services.change_role(system, granter, "viewer"),
        "removed": lambda: services.remove_member(system, granter),
        "out of reach": lambda: services.change_role(system, granter, "owner"),
        "erased": lambda: api.post("/agents/helper/forget", user="ada-7"),
    }[ending]()

    assert (host.works, host.refresh()) == (False, False)
    assert ApiKey.objects.get(id=key.id).revoked_at
    tokens.prune()
    assert AccessToken.objects.count() + RefreshToken.objects.count() == 0
    ledger.write_missing_files()
    transaction.savepoint_rollback(backup)
    tokens.prune()
    assert host.works
    replaying.catch_up(restore_erased=True)
    assert (host.works, host.refresh()) == (False, False)


def test_a_restore_ends_the_tokens_and_links_that_may_have_been_spent(host, api, client, system):
    old = host().connect()
    link = api.post("/agents/helper/links", user="ada-7").json()["url"]
    reset = services.make_reset_link(system, Member.objects.get(role="owner")).path
    restored_at = timezone.now()
    new = host("admin").connect()
    assert [client.get(it).status_code for it in (link, reset)] == [200, 200]

    credentials.end_those_restored(before=restored_at)

    assert (old.works, old.refresh(), new.works) == (False, False, True)
    assert [client.get(it).status_code for it in (link, reset)] == [410, 410]
    assert "/login" in old.ask()["Location"]
    assert api.get("/audit", event="link.end").json()["results"]
