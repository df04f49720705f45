from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_an_admins_main_path(server, open_browser):
    workspace = server.new_workspace()
    workspace.api.post("/agents", json={"slug": "desk"}).raise_for_status()
    for text, scope in (("Has a <b>cat</b>", "user"), ("Our year starts in May", "project")):
        note = {"user": "ada", "text": text, "scope": scope}
        workspace.api.post("/agents/desk/notes", json=note).raise_for_status()
    page = open_browser(workspace.email, workspace.password)
    sidebar = page.locator("#nav-sidebar")

    def press(name, role="button"):
        page.locator("#main").get_by_role(role, name=name, exact=True).click()

    page.goto("/admin/")
    sidebar.get_by_role("link", name="Memories").click()
    cat = page.get_by_role("row").filter(has_text="Has a <b>cat</b>")
    page.locator("thead").get_by_role("checkbox").check()
    expect(page.get_by_text("2 of 2 selected")).to_be_visible()
    page.get_by_role("row").filter(has_text="Our year").get_by_role("checkbox").uncheck()
    expect(page.get_by_text("1 of 2 selected")).to_be_visible()
    assert_accessible(page)
    press("Retire")
    expect(cat).to_contain_text("retired")
    cat.get_by_role("checkbox").check()
    press("Forget…")
    press("Forget")
    expect(page.get_by_text("1 note is forgotten")).to_be_visible()
    expect(cat).to_have_count(0)

    sidebar.get_by_role("link", name="Promotion candidates").click()
    press("Edit and promote", "link")
    page.get_by_label("Text").fill("The year starts in May")
    press("Promote")
    expect(page.get_by_text("The year starts in May")).to_be_visible()

    sidebar.get_by_role("link", name="Audit log").click()
    page.get_by_label("Event starts with").fill("project.promote")
    press("Filter")
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        press("Export CSV", "link")
    assert "project.promote" in download.value.path().read_text(encoding="utf-8")

    sidebar.get_by_role("link", name="Members").click()
    press("Invite a member", "link")
    page.get_by_label("Email").fill(f"{workspace.id}@example.com")
    press("Make the link")
    invited = open_browser()
    invited.goto(page.locator("#secret").inner_text())
    assert_accessible(invited)
    for field in ("new_password1", "new_password2"):
        invited.fill(f"[name={field}]", "a brand new phrase")
    invited.get_by_role("button", name="Join").click()
    expect(invited.get_by_text(f"{workspace.id}@example.com · viewer")).to_be_visible()
