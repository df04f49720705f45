"""What default settings promise, on a running server. Each test has an agent of its own."""

import json
import secrets

import httpx
import psycopg
import pytest

from apps.core.tokens import digest_of
from memoryhub_client import Memoryhub
from tests.support import forms

FORGET_ALL = "Forget everything about me."


class LiveAgent:
    def __init__(self, api):
        self.api, self.slug = api, f"agent-{secrets.token_hex(4)}"
        self.id = api.post("/agents", json={"slug": self.slug}).json()["id"]
        self.path = f"/agents/{self.slug}"

    def post(self, path, **body):
        return self.api.post(f"{self.path}{path}", json=body).raise_for_status().json()

    def get(self, path, **query):
        return self.api.get(f"{self.path}{path}", params=query).raise_for_status()

    def say(self, *messages, user="ada", thread="t1"):
        job = self.post("/messages", user=user, thread=thread, messages=messages)["job"]
        done = self.api.get(f"/jobs/{job}?wait=80").json()
        assert done["status"] == "done", done
        return done["result"]

    def notes(self, user="ada"):
        return sorted(note["text"] for note in self.get("/notes", user=user).json()["results"])


def by(text, name="", **more):
    return {"role": "user", "content": text, **({"name": name} if name else {}), **more}


@pytest.fixture
def live(live_workspace):
    return LiveAgent(live_workspace.api)


@pytest.fixture(scope="module")
def admin(server, live_workspace):
    return forms.log_in(server, live_workspace.email, live_workspace.password)


def test_a_receipt_means_that_something_went(live, admin):
    live.post("/notes", user="ada", text="Lives in Oslo.")
    assert live.say(by("Forget where I live."))["forgotten"][0]["receipt_id"]
    assert live.notes() == []

    unmatched = live.say(by("Forget where I work."), user="bob")
    assert (unmatched["forgotten"], len(unmatched["open_requests"])) == ([], 1)
    assert "to forget erased nothing" in admin.get(f"{live.path}/diagnosis").text


@pytest.mark.parametrize("identity", [{}, {"user": "gil"}])
def test_a_guest_is_not_the_host_and_can_be_forgotten(live, identity):
    live.say(by("I live in Tromsø.", "Hana"), user="host", thread="one")
    reply = {"role": "assistant", "content": "Zanzibar is lovely."}
    live.say(by("I live in Zanzibar.", "Gil", **identity), reply, user="host", thread="two")
    assert live.notes("host") == ["I live in Tromsø."]

    live.say(by(FORGET_ALL, "Gil", **identity), user="host", thread="two")

    assert live.notes("host") == ["I live in Tromsø."]
    assert "Zanzibar" not in live.get("/export", user="host").text


def test_retention_counts_from_arrival_and_spares_what_is_used_or_pinned(server, live):
    def pass_days(days):
        with psycopg.connect(server.database_url) as database:
            for table, column, owner in [
                ("memories_note", "renewed_at", "subject_id"),
                ("conversations_message", "received_at", "subject_id"),
                ("workspaces_subject", "oldest_at", "id"),
            ]:
                database.execute(
                    f"UPDATE {table} SET {column} = {column} - make_interval(days => %s) "
                    f"WHERE {owner} IN (SELECT id FROM workspaces_subject WHERE agent_id = %s)",
                    [days, live.id],
                )

    live.post("/notes", user="ada", text="Is allergic to nuts", kind="preference")
    live.post("/notes", user="bob", text="Owns a kayak")
    live.post("/notes", user="bob", text="Carries an EpiPen", pinned=True)
    pass_days(60)
    assert "nuts" in live.post("/context", user="ada", query="Hello")["text"]
    pass_days(60)
    live.say(by("The heron came back.", at="2019-05-01T10:00:00Z"), user="cleo")

    cleanup = "from apps.privacy.retention import clean_up; clean_up()"
    assert server.run("manage", "shell", "-c", cleanup).returncode == 0

    assert "nuts" in live.post("/context", user="ada", query="Hello")["text"]
    assert "heron" in str(live.post("/search", user="cleo", query="heron"))
    kept = live.get("/export", user="bob").text
    assert ("EpiPen" in kept, "kayak" in kept) == (True, False)


def test_the_log_says_who_saw_a_persons_memory(server, live, admin):
    user = f"ada-{live.slug}"
    live.post("/notes", user=user, text="Likes tea")
    live.post("/notes", user="browser", channel="widget", subscriber="shop", text="Likes tea")
    email = f"{live.slug}@example.com"
    member = forms.join(server, live.api, email)
    forms.log_in(server, email, forms.PASSWORD).get(f"{live.path}/users").raise_for_status()
    live.api.delete(f"/members/{member}").raise_for_status()
    export = forms.submit(admin, "/admin/workspaces/workspace/export/", once=secrets.token_hex(16))

    assert json.loads(export.text.partition("\n")[0])["users_left_out"]
    reads = live.api.get("/audit", params={"user": user, "action": "retrieve"}).json()["results"]
    assert (reads[0]["event"], reads[-1]["event"]) == ("workspace.export", "user.list")
    assert reads[-1]["actor_name"] == email
    assert email in admin.get("/admin/audit/entry/", params={"person": user}).text


def test_an_open_form_gives_no_access_back_and_takes_over_no_subscriber(live, admin):
    team = f"/teams/{live.slug}"
    member = {"agent": live.slug, "can_write": True}
    live.api.post("/teams", json={"slug": live.slug, "members": [member]})
    left_open = forms.form_at(admin, f"{team}/edit", "name")
    live.api.patch(team, json={"members": [member | {"can_write": False}]})
    admin.post(f"{team}/edit", data=left_open | {"name": "Renamed"})
    now = live.api.get(team).json()
    assert (now["name"], now["members"][0]["can_write"]) == ("Renamed", False)

    shop = live.post("/subscribers", subscriber="shop", name="Shop")["id"]
    again = forms.submit(admin, f"{live.path}/memory/subscribers/new", external_id="shop", name="X")
    assert "exists" in again.text
    live.post("/notes", user="shop", channel="web", text="Has a boat")
    assert "1 note" in admin.get(f"{live.path}/memory/subscribers/{shop}/login").text
    assert [it["name"] for it in live.get("/subscribers").json()["results"]] == ["Shop"]


def test_a_public_chat_is_honest_about_what_it_keeps(server, live):
    def at(door, action, **body):
        url = f"{server.url}/chat/{live.id}/{door}/{action}"
        return httpx.post(url, json=body, headers={"Origin": server.url}, timeout=60).json()

    doors = {"page_enabled": True, "plain_widget_enabled": True}
    live.api.patch(f"{live.path}/public", json=doors)
    token = at("page", "open")["token"]
    live.post("/pause", user=digest_of(token.rpartition(":")[0])[:32], channel="visitor")
    assert at("page", "open", token=token)["learns"] is False

    token = at("plain", "open")["token"]
    said = at("plain", "say", token=token, text="I live in Oslo.")
    assert said["remembered"]
    at("plain", "forget", token=token)
    assert at("plain", "open", memory=said["memory"])["remembered"] == []

    live.api.patch(live.path, json={"memory_enabled": False})
    at("plain", "say", token=token, text="My name is Ada Byron. My email is ada@example.com.")
    (contact,) = live.get("/contacts").json()["results"]
    assert (contact["name"], contact["email"]) == ("", "")


def test_the_client_links_and_unlinks(server, live, live_workspace):
    with Memoryhub(server.url, live_workspace.key) as hub:
        ada, mail = hub.agent(live.slug).user("ada"), {"user": "a@example.com", "channel": "email"}
        by_mail = hub.agent(live.slug).user(**mail)
        ada.notes.add("Keeps bees"), by_mail.notes.add("Plays chess")
        assert [it.channel for it in ada.link(**mail)] == ["api", "email"]
        assert "bees" in by_mail.context("bees").text
        assert "chess" in ada.context("chess").text
        assert by_mail.identities() == ada.identities()

        assert [it.user for it in ada.unlink(**mail)] == ["ada"]
        assert "bees" not in by_mail.context("bees").text
        assert "chess" not in ada.context("chess").text
        assert "chess" in by_mail.context("chess").text
