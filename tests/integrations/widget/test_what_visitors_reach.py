"""On a running server, whose model is a fake that shows what it was sent."""

import httpx
from playwright.sync_api import expect

from tests.support.browser import assert_accessible

A = "/agents/shop"
DOORS = dict.fromkeys(("page_enabled", "plain_widget_enabled", "subscriber_widget_enabled"), True)
QUESTION = "How long do refunds take?"


def test_visitors_are_told_only_what_is_marked_public(start_server, fake_llm):
    server = start_server(
        {
            "MEMORYHUB_LLM_MODEL": "fake",
            "MEMORYHUB_LLM_BASE_URL": fake_llm.base_url,
            "MEMORYHUB_EMBEDDING_MODEL": "off",
            "MEMORYHUB_PUBLIC_REQUESTS_PER_MINUTE": "500",
        }
    )
    api = server.new_workspace().api
    agent = api.post("/agents", json={"slug": "shop", "auto_extract": False}).json()
    subscriber = api.post(f"{A}/subscribers", json={"subscriber": "acme"}).json()

    def upload(text, **fields):
        document = api.post(f"{A}/documents", files={"file": ("a.md", text)}, data=fields).json()
        assert api.get(f"/jobs/{document['job']}?wait=60").json()["status"] == "done"
        return document["id"]

    upload("".join(f"# Refunds {n}\n\nHow long do refunds take? zqsecret\n\n" for n in range(150)))
    leaflet = upload("Our refunds take five days, says zqleaflet.", public="true")
    api.post("/project-context", json={"text": "Refunds cost us zqsecret."})
    api.post("/project-context", json={"text": "We are zqfriendly.", "public": True})
    for kind in ("team", "fleet"):
        api.post("/teams", json={"slug": kind, "kind": kind, "members": [{"agent": "shop"}]})
        entry = api.put(f"/teams/{kind}/entries/refunds", json={"content": "Refunds: zqsecret"})
        entry.raise_for_status()
    opened = api.patch(f"{A}/public", json=DOORS).json()
    assert (opened["public_documents"], opened["public_statements"]) == (1, 1)

    def prompt_at(door):
        fake_llm.requests.clear()
        if door != "plain":
            fake_llm.reply(tool_calls=[("search_memory", {"query": QUESTION})])
        fake_llm.reply("Five days.")
        with httpx.Client(headers={"Origin": server.url}, timeout=60) as browser:
            chat = f"{server.url}/chat/{agent['id']}/{door}"
            token = browser.post(f"{chat}/open", json={}).json()["token"]
            said = browser.post(f"{chat}/say", json={"token": token, "text": QUESTION})
        assert said.json()["reply"] == "Five days."
        return " ".join(request.text for request in fake_llm.requests)

    for door in ("page", "plain", f"subscribers/{subscriber['id']}"):
        prompt = prompt_at(door)
        assert [word in prompt for word in ("zqleaflet", "zqfriendly", "zqsecret")] == [1, 1, 0]
    api.patch(f"{A}/documents/{leaflet}", json={"public": False}).raise_for_status()
    assert "zqleaflet" not in prompt_at("page")
    assert "zqsecret" in api.post(f"{A}/context", json={"user": "ada", "query": QUESTION}).text

    # Here, since the chat endpoint also needs a server with a model.
    def chat(history, text):
        fake_llm.reply("Hello.")
        history = [*history, {"role": "user", "content": text}]
        answer = api.post(f"{A}/chat/completions", json={"user": "bob", "messages": history})
        return [*history, answer.json()["choices"][0]["message"]]

    for history, text in zip([chat([], "hi"), chat([], "hi")], ("Tea", "Tax"), strict=True):
        chat(history, text)
    assert len(api.get(f"{A}/threads?user=bob").json()["results"]) == 2


def test_the_owner_sees_what_visitors_can_reach(live_workspace, live_agent, open_browser):
    agent = f"/agents/{live_agent['slug']}"
    live_workspace.api.patch(f"{agent}/public", json=DOORS)
    page = open_browser(live_workspace.email, live_workspace.password)
    page.goto(f"{agent}/knowledge")

    def upload(name):
        file = {"name": name, "mimeType": "text/plain", "buffer": name.encode()}
        page.locator("[type=file]").set_input_files(file)
        expect(page.get_by_role("link", name=name)).to_be_visible()

    upload("margins.txt")
    expect(page.get_by_text("0 public documents")).to_be_visible()
    page.get_by_label("Make these uploads public").check()
    upload("hours.txt")
    upload("draft.txt")
    page.get_by_role("button", name="Make private: draft.txt").click()
    expect(page.get_by_role("button", name="Make public: draft.txt")).to_be_visible()
    assert_accessible(page)

    page.goto(f"{agent}/memory/public")
    reach = page.locator("section", has_text="What visitors can reach")
    expect(reach.get_by_role("listitem").filter(has_text="Document")).to_have_text(
        ["hours.txtDocument"]
    )
