"""The person and the owner each undo a misread erasure, in Chromium on a running server."""

from playwright.sync_api import expect

from tests.privacy.test_erasure_on_a_server import AGENT, ok, say, served
from tests.support.browser import assert_accessible


def test_a_misread_erasure_is_undone_from_either_side(server, open_browser):
    workspace = server.new_workspace()
    api = workspace.api
    ok(api.post("/agents", json={"slug": "helper", "name": "Helper"}))
    for user in ("ada", "bob"):
        say(api, user, "t1", "I work at Brindlex.")
    own = open_browser()
    own.goto(ok(api.post(f"{AGENT}/links", json={"user": "ada"}))["url"])
    own.get_by_role("button").click()
    expect(own.get_by_text("Brindlex")).to_be_visible()
    say(api, "ada", "t2", "Please forget everything about me.")
    say(api, "bob", "t2", "Please forget where I work.")
    say(api, "bob", "t3", "Please forget my shoe size.")

    owner = open_browser(workspace.email, workspace.password)
    owner.goto(f"{AGENT}/erasures")
    expect(owner.get_by_text("Nothing that is remembered matched it")).to_be_visible()
    assert_accessible(owner)
    owner.get_by_role("link", name="bob").first.click()
    owner.get_by_role("button", name="Undo").click()
    expect(owner.get_by_text("The erasure is undone")).to_be_visible()
    assert "brindlex" in served(api, "bob", "Brindlex")

    own.reload()
    assert_accessible(own)
    own.get_by_role("button", name="Undo").click()
    expect(own.get_by_text("Brindlex")).to_be_visible()
