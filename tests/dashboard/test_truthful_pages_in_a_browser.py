"""Everyday jobs in Chromium, where a page could say something that is not so."""

import json
import os
import subprocess
import sys

from playwright.sync_api import expect

from tests.privacy.test_erasure_on_a_server import AGENT, ok, say
from tests.support.browser import PHONE, assert_accessible

FILLER = "Our shop sells frames, wheels and bells to riders of every age. " * 9


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_from_an_empty_workspace_to_a_reviewed_receipt(server, open_browser):
    """One login and one browser, since each costs seconds."""
    workspace = server.new_workspace()
    page = open_browser(workspace.email, workspace.password)
    the_first_steps_are_ticked_as_they_happen(page)
    page.set_viewport_size(PHONE)
    api = workspace.api
    city = {"name": "city", "type": "text", "description": "City they live in"}
    ok(api.put(f"{AGENT}/schema", json={"fields": [city | {"visibility": "public"}]}))
    say(api, "u-7781", "t1", "I live in Oslo.")
    (note,) = ok(api.get(f"{AGENT}/notes", params={"user": "u-7781"}))["results"]

    the_playground_keeps_the_past_and_follows_memory(page)
    knowledge_knows_its_files_and_marks_matches(page)
    a_user_is_found_and_their_words_are_followed(page)
    a_citation_offers_its_workspace(page, server, workspace, note)
    ok(api.post(f"{AGENT}/notes/{note['id']}/promote", json={"text": "We ship to Oslo"}))
    a_thread_says_what_goes_and_its_receipt_is_reviewed(page, workspace, note)
    the_admin_has_no_dead_choice_and_one_unit(page)


def the_first_steps_are_ticked_as_they_happen(page):
    ticked = page.locator("#first-steps li.done")
    click(page, "New agent")
    page.get_by_label("Name").fill("Helper")
    click(page, "Create agent")
    expect(ticked).to_have_count(1)
    click(page, "New key")
    click(page, "Create key")
    key = page.locator("#secret").inner_text()
    click(page, "Done")
    page.locator("#first-snippets").get_by_text("Python", exact=True).click()
    expect(ticked).to_have_count(2)
    assert_accessible(page)

    snippet = page.locator("#first-python")
    expect(snippet).to_be_visible()
    run = [sys.executable, "-c", snippet.inner_text()]
    printed = subprocess.check_output(run, env=os.environ | {"MEMORYHUB_API_KEY": key}, text=True)
    assert "Lisbon" in printed
    expect(ticked).to_have_count(5)
    expect(page.locator("#agents td.number").first).to_have_text("1")
    page.reload()
    expect(page.locator("#first-steps")).to_have_count(0)


def the_playground_keeps_the_past_and_follows_memory(page):
    page.goto(f"{AGENT}/playground")
    box, said = page.get_by_role("textbox"), page.locator("#transcript li.user")
    panel = page.locator("#context")
    box.fill("I live in Oslo.")
    box.press("Enter")
    expect(said.first).to_contain_text("Profile: city is Oslo")

    held = []
    page.route("**/playground?*", lambda route: held.append(route), times=1)
    box.fill("I live in Bergen now.")
    box.press("Enter")
    page.keyboard.type("Please forget ")
    held[0].continue_()
    expect(said.last).to_contain_text("Profile: city is Bergen")
    expect(panel).to_contain_text("city: Bergen")
    expect(said.first).not_to_contain_text("Bergen")
    page.keyboard.type("where I live.")
    expect(box).to_have_value("Please forget where I live.")
    assert_accessible(page)

    box.press("Enter")
    expect(said.last).to_contain_text("Forgotten:")
    expect(panel).not_to_contain_text("Bergen")


def knowledge_knows_its_files_and_marks_matches(page):
    def upload(days):
        text = f"{FILLER}Refunds are paid within {days} days. {FILLER}"
        file = {"name": "terms.txt", "mimeType": "", "buffer": text.encode()}
        page.get_by_label("Drop files here").set_input_files(file)

    page.goto(f"{AGENT}/knowledge")
    upload("thirty")
    upload("thirty")
    expect(page.get_by_text("This file is already here")).to_be_visible()
    upload("five")
    expect(page.get_by_text("Another version of this file")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Replace it").press("Enter")
    expect(page.get_by_text("Replacing")).to_be_visible()
    page.reload()
    expect(page.locator("#results .badge")).to_have_text(["Ready"], timeout=90_000)

    page.get_by_label("Question").fill("Refunds are paid within five days")
    click(page, "Search")
    expect(page.locator("#found mark").first).to_have_text("Refunds are paid within five days")
    assert_accessible(page)


def a_user_is_found_and_their_words_are_followed(page):
    page.goto(f"{AGENT}/users")
    page.get_by_role("searchbox").fill("oslo")
    expect(page.get_by_role("row").filter(has_text="u-7781")).to_contain_text("City: Oslo")
    expect(page.get_by_role("link", name="ada")).to_have_count(0)
    assert_accessible(page)

    page.goto(f"{AGENT}/diagnosis?user=u-7781&about=slo")
    expect(page.locator("#trace h2")).to_have_text("It was not said")
    page.get_by_label("What it should remember").fill("Ich wohne in Oslo")
    page.keyboard.press("Enter")
    expect(page.locator("#trace h2")).to_contain_text("The nearest in meaning is served")
    expect(page.locator("#trace mark").first).to_have_text("Oslo")
    assert_accessible(page)


def a_citation_offers_its_workspace(page, server, workspace, note):
    login = ["--email", workspace.email, "--password", workspace.password]
    other = json.loads(server.run("init", "--workspace", "Elsewhere", *login, "--json").stdout)
    page.reload()
    click(page, "Menu")
    page.locator(".switcher summary").click()
    with page.expect_navigation():
        page.locator(f"[value='{other['workspace_id']}']").click()
    page.goto(f"/memory/{note['id']}")
    assert_accessible(page)
    page.get_by_role("button", name="Switch and open it").press("Enter")
    expect(page.get_by_text("I live in Oslo").first).to_be_visible()


def a_thread_says_what_goes_and_its_receipt_is_reviewed(page, workspace, note):
    page.goto(f"{AGENT}/users/{note['user_id']}/threads")
    click(page, "Forget")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("City: Oslo")
    expect(dialog).to_contain_text("1 profile value")
    assert_accessible(page)
    with page.expect_navigation():
        dialog.get_by_role("button", name="Forget").click()

    page.goto("/admin/privacy/receipt/?shared=yes")
    page.get_by_role("link", name="Thread", exact=True).click()
    click(page, "Mark as reviewed")
    expect(page.get_by_text(f"by {workspace.email}, ")).to_be_visible()
    assert_accessible(page)
    page.goto("/admin/privacy/receipt/?shared=yes")
    expect(page.get_by_role("link", name="Thread", exact=True)).to_have_count(0)


def the_admin_has_no_dead_choice_and_one_unit(page):
    page.goto("/admin/workspaces/subject/")
    expect(page.locator("option[value=visitor]")).to_have_count(1)
    expect(page.locator("option[value=widget]")).to_have_count(0)
    page.goto("/admin/knowledge/document/")
    expect(page.get_by_text("KiB")).to_be_visible()
    assert_accessible(page)
