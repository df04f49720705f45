from playwright.sync_api import expect

from tests.support.browser import assert_accessible

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def submit(page, name):
    """Send the open dialog, which leads to a page."""
    button = page.get_by_role("dialog").get_by_role("button", name=name, exact=True)
    expect(button).to_be_visible()
    assert_accessible(page)
    with page.expect_navigation():
        button.click()


def go(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click()


def test_an_owner_sets_up_an_agent_and_a_fleet(server, open_browser):
    workspace = server.new_workspace()
    page = open_browser(workspace.email, workspace.password)
    assert_accessible(page)
    click(page, "New agent")
    page.get_by_label("Name").fill("Coach")
    submit(page, "Create agent")
    page.goto("/agents/coach")

    page.get_by_label("Keep memory for").select_option("30")
    expect(page.get_by_text("is older than 30 days")).to_be_visible()
    assert_accessible(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Save settings").first.click()
    assert_accessible(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Shorten retention and save").click()
    expect(page.get_by_label("Keep memory for")).to_have_value("30")

    go(page, "Schema")
    click(page, "Start from a template")
    click(page, "Preview")
    submit(page, "Save schema")
    click(page, "Add field")
    page.get_by_role("dialog").get_by_label("Name").fill("level")
    expect(page.get_by_label("Choices")).to_be_hidden()
    page.get_by_label("Type").select_option("choice")
    page.get_by_label("Choices").fill("low\nhigh")
    submit(page, "Save")
    expect(page.get_by_text("One of 'low', 'high'")).to_be_visible()
    assert_accessible(page)

    go(page, "Keys")
    click(page, "New key")
    page.get_by_label("Name").fill("Website")
    click(page, "Create key")
    expect(page.locator("#secret")).to_contain_text("mh_")
    click(page, "Done")
    expect(page.get_by_role("button", name="Revoke Website")).to_be_visible()
    expect(page.locator("#secret")).to_have_count(0)
    assert_accessible(page)

    go(page, "Knowledge")
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Drop files here").press("Space")
    files = {"hours.txt": b"We open at nine.", "cut.pdf": b"%PDF-1.7 cut"}
    chooser.value.set_files([{"name": n, "mimeType": "", "buffer": b} for n, b in files.items()])
    page.evaluate(DROP, ["refunds.txt", "Refunds take five days."])
    expect(page.locator("#results .badge.good")).to_have_count(2, timeout=90_000)
    expect(page.locator("#results .error")).to_contain_text("damaged")
    click(page, "Replace cut.pdf")
    whole = {"name": "whole.txt", "mimeType": "", "buffer": b"Bring a towel."}
    page.get_by_role("dialog").get_by_label("File").set_input_files(whole)
    submit(page, "Replace")
    expect(page.get_by_text("Bring a towel.")).to_be_visible()
    go(page, "Knowledge")
    page.get_by_label("Question").fill("How long does a refund take?")
    click(page, "Search")
    expect(page.locator("#found li").first).to_contain_text("five days")
    assert_accessible(page)

    go(page, "Teams and fleets")
    click(page, "New team or fleet")
    page.get_by_label("Name").fill("Runs")
    page.get_by_label("A fleet.").check()
    page.get_by_role("checkbox", name="Coach").check()
    submit(page, "Create")
    entries = [{"key": f"run/{number}", "content": "Done"} for number in range(205)]
    workspace.api.post("/teams/runs/entries", json={"entries": entries}).raise_for_status()
    page.reload()
    expect(page.locator("li.entry")).to_have_count(205)
    page.get_by_role("searchbox").fill("run/204")
    expect(page.locator("li.entry")).to_have_count(1)
    click(page, "Forget run/204")
    submit(page, "Forget entry")
    expect(page.locator("li.entry")).to_have_count(204)
