"""The widget in Chromium, on the server that has a language model."""

import httpx
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible

OPENING = "You have **two** ways:\n\n- Read [the guide](https://example.com/guide)\n- Run `reset`"
ENDING = "![x](https://example.com/spy.png) <img src=x> [Here](javascript:alert(1)) is the rest."


def test_a_reply_is_shown_as_it_is_written_and_as_safe_markup(installation, open_browser):
    headers = {"Authorization": f"Bearer {installation.management_key}"}
    with httpx.Client(base_url=f"{installation.url}/api/v1", headers=headers) as api:
        api.post("/agents", json={"slug": "desk", "name": "Desk"}).raise_for_status()
        address = api.patch("/agents/desk/public", json={"page_enabled": True}).json()["page_url"]
    page = open_browser(viewport=PHONE, bypass_csp=True)  # as on a site that has no policy
    page.goto(address)
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    installation.model.reply(OPENING, tool_calls=[("search_memory", {"query": "reset"})])
    held = installation.model.reply(ENDING, hold=True)

    page.get_by_role("textbox").fill("How do I **reset** it?")
    page.keyboard.press("Enter")

    log = page.get_by_role("log")
    expect(log.get_by_role("listitem")).to_have_text(["Read the guide", "Run reset"])
    expect(log).not_to_contain_text("the rest")
    held.release()
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    assert_accessible(page)
    page.reload()
    expect(log).to_contain_text("<img src=x> [Here](javascript:alert(1)) is the rest.")
    expect(log.get_by_role("link", name="the guide")).to_have_attribute("target", "_blank")
    expect(log.locator("strong")).to_have_text(["two"])
    expect(log.locator("img")).to_have_count(0)
