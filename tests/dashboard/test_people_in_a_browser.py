"""The main paths of an owner, a viewer and an end user, on a real server."""

import psycopg
import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible

AGENT = "/agents/support"


@pytest.fixture
def team(server):
    """A workspace whose agent knows Ada."""
    workspace = server.new_workspace()
    api, ada = workspace.api, {"user": "ada"}
    api.post("/agents", json={"slug": "support", "name": "Support"})
    fields = [
        {"name": "seats", "type": "number", "visibility": "public"},
        {"name": "temper", "type": "text", "visibility": "private"},
    ]
    api.put(f"{AGENT}/schema", json={"fields": fields, "stages": ["new", "paying"]})
    api.patch(f"{AGENT}/profile", json={**ada, "values": {"temper": "Impatient"}})
    said = [{"role": "user", "content": "My phone is a Pixel 8."}]
    turn = api.post(f"{AGENT}/messages", json={**ada, "thread": "first", "messages": said})
    api.get(f"/jobs/{turn.json()['job']}", params={"wait": 80})
    for city in ("Oslo", "Lisbon"):
        api.post(f"{AGENT}/notes", json={**ada, "text": f"Lives in {city}"})
    api.post(f"{AGENT}/notes", json={"user": "bob", "text": "Likes tea"})
    return workspace


@pytest.fixture
def open_as(server, team, open_browser):
    def log_in(role):
        with psycopg.connect(server.database_url) as database:
            database.execute(
                "UPDATE workspaces_member SET role = %s WHERE workspace_id = %s", [role, team.id]
            )
        return open_browser(team.email, team.password)

    return log_in


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()
    assert_accessible(page)


def test_an_owner_finds_a_user_and_corrects_their_memory(open_as):
    page = open_as("owner")
    dialog, phone = page.get_by_role("dialog"), page.locator(".rows > li", has_text="Pixel 8")
    page.goto(f"{AGENT}/users")
    page.get_by_label("Search users").fill("ad")
    expect(page.get_by_role("link", name="bob")).to_be_hidden()
    assert "q=ad" in page.url
    assert_accessible(page)
    follow(page, "ada")
    with page.expect_navigation():
        page.get_by_role("link", name="Notes", exact=True).click()

    press(phone, "Retire")
    expect(page.locator("#count-retired")).to_have_text("1")
    press(phone, "Reactivate")
    expect(page.locator("#count-retired")).to_have_text("0")
    press(page, "Add a note")
    dialog.get_by_label("What to remember").fill("Works nights")
    assert_accessible(page)
    press(dialog, "Save")
    expect(page.get_by_role("link", name="Works nights")).to_be_visible()

    press(page.locator(".rows > li", has_text="Works nights"), "This is wrong")
    dialog.get_by_label("What is true instead").fill("Works days")
    assert_accessible(page)
    press(dialog, "Mark it wrong")
    expect(page.get_by_role("link", name="Works days")).to_be_visible()
    follow(page, "Threads")
    follow(page, "My phone")
    page.get_by_role("button", name="Remember this").press("Enter")
    dialog.get_by_label("What to remember").fill("Likes Android")
    dialog.get_by_role("button", name="Remember").press("Enter")
    expect(page.locator(".chip", has_text="Likes Android")).to_be_visible()
    follow(page, "What did the agent see?")
    page.set_viewport_size(PHONE)
    follow(page, "At a glance")
    expect(page.locator(".changes")).to_contain_text("Works nights")
    press(page, "Link another")
    dialog.get_by_label("Their id there").fill("bob")
    press(dialog, "Link")
    expect(page.get_by_role("link", name="Likes tea")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.once("dialog", lambda asked: asked.accept())
    press(page, "Unlink bob")
    expect(page.get_by_text("Unlinked.")).to_be_visible()
    expect(page.get_by_role("link", name="Likes tea")).to_be_hidden()

    follow(page, "Timeline")
    follow(page, "Insights")
    press(page, "Keep this one")
    expect(page.get_by_text("Contradiction resolved.")).to_be_visible()
    follow(page, "Pixel 8")
    expect(page.locator("mark")).to_contain_text("My phone is a Pixel 8")
    press(page, "Forget")
    press(dialog, "Forget")
    expect(page.get_by_text("Receipt")).to_be_visible()
    expect(phone).to_be_hidden()

    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    follow(page, "Why doesn’t it remember?")
    expect(page.get_by_text("They have paused memory")).to_be_visible()


def test_an_owner_teaches_and_asks_in_the_playground(open_as):
    page = open_as("owner")
    box = page.get_by_label("Say something as the user")
    page.goto(f"{AGENT}/playground")

    box.fill("My laptop is a ThinkPad X1.")
    box.press("Enter")
    expect(page.locator(".chip")).to_contain_text("ThinkPad X1")
    expect(box).to_be_focused()
    follow(page, "New conversation")
    box.fill("My laptop will not start")
    press(page, "Send")

    expect(page.locator("#block")).to_contain_text("ThinkPad X1")
    assert_accessible(page)


def test_a_viewer_sees_counts_only(open_as):
    page = open_as("viewer")
    page.goto(f"{AGENT}/insights")

    expect(page.locator(".stats > div", has_text="Active notes")).to_contain_text("4")
    expect(page.get_by_text("Pixel")).to_be_hidden()
    expect(page.get_by_role("link", name="Users")).to_be_hidden()
    press(page, "Light or dark")
    assert_accessible(page)


def test_an_end_user_corrects_exports_and_erases_on_a_phone(team, open_browser):
    page = open_browser(viewport=PHONE, color_scheme="dark")
    dialog = page.get_by_role("dialog")
    page.goto(team.api.post(f"{AGENT}/links", json={"user": "ada"}).json()["url"])
    assert_accessible(page)
    press(page, "Continue")
    follow(page, "Pixel 8")
    follow(page, "Read it in")

    follow(page, "Profile")
    expect(page.get_by_text("Impatient")).to_be_hidden()
    press(page, "Edit seats")
    dialog.get_by_label("Value").fill("many")
    press(dialog, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("takes a number")
    dialog.get_by_label("Value").fill("12")
    press(dialog, "Save")
    expect(page.get_by_text("Set by you")).to_be_visible()
    follow(page, "Show private fields")
    expect(page.get_by_text("Impatient").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert "Pixel 8" in download.value.path().read_text()
    press(page, "Forget everything")
    expect(dialog).to_contain_text("3 notes")
    assert_accessible(page)
    press(dialog, "Forget everything")
    expect(page.get_by_text("Receipt")).to_be_visible()
    assert team.api.get(f"{AGENT}/notes", params={"user": "ada"}).json()["results"] == []
