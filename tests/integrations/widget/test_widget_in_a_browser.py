import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible
from tests.support.server import wait_until

SHOP = """<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">
<main><h1>A fictional shop</h1></main>{tag}</html>"""


@pytest.fixture
def site(tmp_path):
    """Another origin on loopback, which serves `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def say(page, text):
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def remembered(page):
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_role("button", name="Memory").click()
    return page.get_by_role("region", name="What is remembered")


def test_the_plain_widget_remembers_in_its_browser_alone(
    live_workspace, live_agent, open_browser, site, tmp_path
):
    api, agent = live_workspace.api, f"/agents/{live_agent['slug']}"
    opened = api.patch(
        f"{agent}/public", json={"plain_widget_enabled": True, "allowed_origins": [site]}
    )
    (tmp_path / "index.html").write_text(SHOP.format(tag=opened.json()["plain_widget_tag"]))

    def enter(page):
        page.goto(site)
        page.get_by_role("button", name="Open chat").click()
        return page

    page = enter(open_browser())
    expect(page.get_by_role("log")).to_contain_text("has no language model")
    say(page, "I live in Zanzibar. <img src=x>")
    expect(page.get_by_text("Noted:")).to_contain_text("Zanzibar")
    assert_accessible(page)

    expect(remembered(enter(page))).to_contain_text("Zanzibar")
    expect(remembered(enter(open_browser())).get_by_text("Nothing yet.")).to_be_visible()
    assert api.get(f"{agent}/users").json()["results"] == []
    assert '"store":"notes"' not in api.get(f"{agent}/export/all").raise_for_status().text
    assert len(api.get(f"{agent}/contacts").json()["results"]) == 1

    # The answer to a last message is held back until the visitor has been forgotten.
    held = []
    page.route("**/say", lambda route: held.append((route, route.fetch())))
    say(page, "Hello")
    while not held:
        page.wait_for_timeout(20)
    page.get_by_role("button", name="Memory").click()
    page.get_by_role("button", name="Forget me").click()
    page.get_by_role("button", name="Erase everything").click()
    expect(page.get_by_role("log")).to_contain_text("has been erased")
    # The widget enables the button once it has dealt with an answer.
    send = page.get_by_role("button", name="Send")
    send.evaluate("button => button.disabled = true")
    held[0][0].fulfill(response=held[0][1])
    expect(send).to_be_enabled()
    expect(remembered(enter(page)).get_by_text("Nothing yet.")).to_be_visible()
    assert api.get(f"{agent}/contacts").json()["results"] == []


def test_the_public_page_leads_to_the_visitors_own_page(live_workspace, live_agent, open_browser):
    api, agent = live_workspace.api, f"/agents/{live_agent['slug']}"
    address = api.patch(f"{agent}/public", json={"page_enabled": True}).json()["page_url"]
    inspected = open_browser(bypass_csp=True)  # axe copies a shadow root's styles inline
    inspected.goto(address)
    remembered(inspected)
    assert_accessible(inspected)

    page = open_browser(viewport=PHONE)
    page.goto(address)

    say(page, "I live in Zanzibar.")
    expect(page.locator(".waiting")).to_have_count(0)
    (visitor,) = api.get(f"{agent}/users").json()["results"]
    notes = f"{agent}/notes?channel=visitor&user={visitor['user']}"
    wait_until(lambda: api.get(notes).json()["results"])

    expect(remembered(page)).to_contain_text("Zanzibar")
    page.get_by_role("button", name="Correct, pause or export").click()
    page.wait_for_url("**/me/**")
