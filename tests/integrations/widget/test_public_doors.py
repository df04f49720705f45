from uuid import uuid4

import pytest

from apps.integrations.widget.doors import find_door
from apps.memories.models import Note
from apps.workspaces.models import Subject, Subscriber
from apps.workspaces.services import create_subscriber
from tests.support.scan import tables_holding

AGENT = "/agents/helper"


def test_every_door_is_closed_until_the_owner_opens_it(api, key_api, outsider, agent, client):
    def statuses():
        doors = (f"/chat/{agent.id}/{door}/open" for door in ("page", "plain"))
        posted = (
            client.post(d, {}, "application/json", HTTP_ORIGIN="http://testserver") for d in doors
        )
        return [each.status_code for each in (client.get(f"/chat/{agent.id}"), *posted)]

    assert key_api().patch(f"{AGENT}/public", page_enabled=True).status_code == 403
    outsider.patch(f"{AGENT}/public", page_enabled=True)
    assert statuses() == [404, 404, 404]
    shown = api.patch(f"{AGENT}/public", page_enabled=True).json()
    assert statuses() == [200, 200, 404]
    assert shown["page_url"] == f"http://testserver/chat/{agent.id}"


def test_origins_are_kept_as_browsers_send_them(api, agent):
    given = ["HTTPS://Shop.Example.com:443/", "http://localhost:3000", "https://bücher.example"]
    assert api.patch(f"{AGENT}/public", allowed_origins=given).json()["allowed_origins"] == [
        "https://shop.example.com",
        "http://localhost:3000",
        "https://xn--bcher-kva.example",
    ]
    for wrong in ("*", "shop.example.com", "https://shop.example.com/cart", "https://a..b"):
        assert (
            api.patch(f"{AGENT}/public", allowed_origins=[wrong]).json()["field"]
            == "allowed_origins"
        )


@pytest.mark.parametrize(
    ("door", "origin"),
    [
        ("plain", "https://shop.example.com.other.example"),
        ("plain", "null"),
        ("plain", ""),
        ("page", "https://shop.example.com"),
    ],
)
def test_other_sites_are_refused(visit, door, origin):
    response = visit(door, origin).post("open")
    assert response.json()["code"] == "origin_not_allowed"
    assert "Access-Control-Allow-Origin" not in response


def test_an_address_is_rate_limited_in_words_that_the_widget_can_read(visit, settings):
    settings.PUBLIC_REQUESTS_PER_MINUTE = 2
    browser = visit("plain")
    refused = next(r for r in (browser.post("open") for _ in range(5)) if r.status_code != 200)
    assert refused.status_code == 429
    assert refused["Access-Control-Allow-Origin"] == "https://shop.example.com"
    assert (
        browser.client.post(
            f"{browser.door}/open", {}, "application/json", REMOTE_ADDR="127.0.0.2"
        ).status_code
        == 200
    )


def test_each_visitor_has_their_own_memory_and_can_erase_it(visit, run_jobs):
    ada, stranger = visit("page"), visit("page")
    assert not ada.post("open").json()["has_model"]
    assert not Subject.objects.exists()
    assert ada.say("I live in Zanzibar.")["reply"] is None
    run_jobs()

    again = ada.post("open").json()
    assert "Zanzibar" in again["remembered"][0]
    assert again["messages"] == [{"role": "user", "content": "I live in Zanzibar."}]
    assert stranger.post("open").json()["remembered"] == []
    assert Subject.objects.get().channel == "visitor"
    assert ada.client.get(ada.post("link").json()["path"]).status_code == 200
    assert stranger.post("link").status_code == 404

    ada.post("forget")
    assert not tables_holding("Zanzibar")


def test_a_visitor_still_sees_their_notes_while_memory_is_off(api, visit, run_jobs):
    ada = visit("page")
    ada.say("I live in Zanzibar.")
    run_jobs()
    api.patch(AGENT, memory_enabled=False)
    assert "Zanzibar" in ada.post("open").json()["remembered"][0]


def test_a_widgets_visitors_are_nested_under_its_subscriber(api, system, agent, visit):
    shop, other = (create_subscriber(system, agent, external_id=name) for name in ("shop", "other"))
    assert (
        f"/subscribers/{shop.id}" in api.get(f"{AGENT}/subscribers/{shop.id}/widget").json()["tag"]
    )
    browser = visit(f"subscribers/{shop.id}")
    browser.say("Hello")

    subject = Subject.objects.get()
    assert (subject.channel, subject.subscriber, subject.standing) == ("widget", shop, "nested")
    assert browser.post("say", text="Hi", subscriber="other").json()["code"] == "unknown_field"
    assert visit(f"subscribers/{uuid4()}").post("open").status_code == 404
    for door in (f"subscribers/{other.id}", "page", "plain"):
        assert visit(door).post("open", token=browser.kept["token"]).json()["code"] == "bad_token"
    assert Subscriber.objects.count() == 2


def test_a_visitor_gets_no_private_field_and_no_shared_tool(api, visit, schema, fake_llm):
    members = [{"agent": "helper", "can_write": True}]
    api.post("/teams", slug="desk", name="Desk", kind="team", members=members)
    api.patch(f"{AGENT}/public", instructions="You sell bicycles.")
    browser = visit("page")
    fake_llm.reply("Hello.")
    browser.say("Hello")
    who = {"user": Subject.objects.get().external_id, "channel": "visitor"}
    api.patch(f"{AGENT}/profile", **who, values={"city": "Zanzibar", "name": "Ada"})
    api.post(f"{AGENT}/notes", **who, text="Rides a Brompton")
    cite = api.post(f"{AGENT}/search", **who, query="Brompton").json()["results"][0]["cite"]
    fake_llm.reply(
        tool_calls=[("publish_team_memory", {"key": "a", "content": "b"}), ("get_user_memory", {})]
    )
    fake_llm.reply(f"A Brompton {cite}.")

    answer = browser.say("What do I ride?")

    sent = fake_llm.requests[-1]
    assert answer == {
        "reply": "A Brompton.",
        "html": "<p>A Brompton.</p>\n",
        "remembered": ["Rides a Brompton", "name: Ada"],
        "learns": True,
    }
    assert "You sell bicycles." in sent.text
    assert "Zanzibar" not in sent.text
    assert sent.text.count("unknown_tool") == 2
    assert api.get("/teams/desk/entries").json()["results"] == []
    assert Note.objects.get().citation_count == 1


@pytest.mark.parametrize(
    ("text", "status"),
    [(" ", 400), (7, 400), ("a" * 4001, 422), ("a" * 200_000, 413)],
    ids=["blank", "number", "long", "huge"],
)
def test_a_bad_message_stores_nothing(visit, text, status):
    browser = visit("page")
    browser.post("open")
    assert browser.post("say", text=text).status_code == status
    assert not Subject.objects.exists()


def test_the_settings_page_saves_and_shows_the_tags(client, member, system, agent):
    page, shop = f"{AGENT}/memory/public", create_subscriber(system, agent, external_id="shop")
    form = {"plain_widget_enabled": "on", "subscriber_widget_enabled": "on"}
    client.force_login(member("viewer").login)
    assert client.get(page).status_code == 200
    assert client.post(page, form).status_code == 403

    client.force_login(member("owner").login)
    assert "is not an origin" in client.post(page, form | {"allowed_origins": "shop"}).text
    origins = "https://a.example\r\n\r\nhttps://b.example\r\n"
    shown = client.post(page, form | {"allowed_origins": origins}, follow=True).text

    assert "https://a.example\nhttps://b.example</textarea>" in shown
    assert f"/chat/{agent.id}/plain&quot; async&gt;" in shown
    assert f"/subscribers/{shop.id}&quot;" in shown


def test_the_secret_key_and_a_visitors_id_make_no_token(visit, agent, run_jobs):
    own, other = visit("page"), visit("page")
    own.say("I live in Zanzibar.")
    made_up = find_door(agent.id, "page")._signer.sign(Subject.objects.get().external_id)

    assert "Zanzibar" in own.post("open").text
    assert other.post("open", token=made_up).json()["messages"] == []
