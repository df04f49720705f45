"""A form saves what was changed in it, once, and leaves what was changed elsewhere."""

import pytest
from playwright.sync_api import expect

from apps.memories.models import Note
from apps.workspaces.models import ApiKey, Subscriber
from tests.support.browser import assert_accessible
from tests.support.tabs import Tab

A = "/agents/helper"


@pytest.fixture
def admin(browse):
    return browse("admin")


def test_settings_keep_a_switch_that_was_turned_off_meanwhile(admin, api, agent):
    pages = {
        f"{A}/memory": (A, "memory_enabled", "name"),
        "/admin/workspaces/workspace/": ("/workspace", "memory_enabled", "name"),
        f"{A}/memory/public": (f"{A}/public", "page_enabled", "greeting"),
    }
    api.patch(f"{A}/public", page_enabled=True, allowed_origins=["https://a.example"])
    for page, (route, switch, text) in pages.items():
        tab = Tab(admin, page)
        api.patch(route, **{switch: False})
        assert tab.save(**{text: "New"}).status_code == 302
        now = api.get(route).json()
        assert (now[switch], now[text]) == (False, "New")


def test_a_field_that_both_changed_is_shown_and_then_replaced(admin, api, agent):
    tab = Tab(admin, f"{A}/memory")
    api.patch(A, name="Theirs", auto_extract=False)
    assert "“Theirs”" in tab.save(name="Mine", review_idle_minutes=5).text
    assert api.get(A).json()["review_idle_minutes"] == 180
    tab.save()
    now = api.get(A).json()
    assert (now["name"], now["review_idle_minutes"], now["auto_extract"]) == ("Mine", 5, False)


def test_a_team_keeps_grants_and_members_that_changed_meanwhile(admin, api, agent):
    api.post("/teams", slug="crew", members=[{"agent": "helper", "can_write": True}])
    tab = Tab(admin, "/teams/crew/edit")
    api.post("/agents", slug="late")
    api.patch("/teams/crew", members=[{"agent": "helper", "can_write": False}, {"agent": "late"}])
    tab.save(name="Renamed")
    team = api.get("/teams/crew").json()
    grants = {member["agent"]: member["can_write"] for member in team["members"]}
    assert (team["name"], grants) == ("Renamed", {"helper": False, "late": False})


def test_edits_of_memory_keep_what_was_corrected_meanwhile(
    admin, api, ada_note, ada_page, ada_profile
):
    note_pages = [
        f"{ada_page}/notes/{ada_note.id}/edit",
        f"/admin/memories/note/{ada_note.id}/edit/",
    ]
    for number, (page, kind) in enumerate(zip(note_pages, ["preference", "project"], strict=True)):
        tab = Tab(admin, page)
        api.patch(f"{A}/notes/{ada_note.id}", text=f"Has a Pixel {number}")
        tab.save(kind=kind)
        assert Note.objects.values_list("text", "kind").get() == (f"Has a Pixel {number}", kind)

    value = Tab(admin, f"{ada_page}/profile/edit?field=nickname")
    progress = Tab(admin, f"{ada_page}/progress")
    api.patch(f"{A}/profile", user="ada", values={"nickname": "Ada"}, stage="paying")
    value.save(), progress.save(goal0="done")
    now = api.get(f"{A}/profile", user="ada").json()
    assert (now["values"]["nickname"], now["stage"]) == ("Ada", "paying")
    assert now["goals"] == {"Set up": "done"}


def test_a_role_a_statement_and_the_catalog_are_not_put_back(admin, api, agent, member):
    owner = member("owner")
    statement = api.post("/project-context", text="We ship daily.", public=True).json()["id"]
    role = Tab(admin, f"/admin/workspaces/member/{owner.id}/role/")
    wording = Tab(admin, f"/admin/memories/projectstatement/{statement}/edit/")
    catalog = Tab(admin, f"{A}/memory/catalog/edit")
    api.patch(f"/members/{owner.id}", role="viewer")
    api.patch(f"/project-context/{statement}", public=False)
    api.put(f"{A}/catalog", names=["Swift"])

    role.save(), wording.save(text="We ship weekly.")
    assert "“Swift”" in catalog.save(names="Hauler").text
    assert member("owner").role == "viewer"
    (now,) = api.get("/project-context").json()["results"]
    assert (now["text"], now["public"]) == ("We ship weekly.", False)


def test_an_action_is_done_once_but_a_download_can_be_repeated(admin, api, agent):
    form = Tab(admin, "/admin/memories/projectstatement/add/")
    assert [form.save(text="We ship daily.").status_code for _ in "12"] == [302, 409]
    assert len(api.get("/project-context").json()["results"]) == 1
    export = Tab(admin, "/admin/workspaces/workspace/export/")
    assert [export.save().streaming for _ in "12"] == [True, True]
    Tab(admin, "/admin/workspaces/apikey/add/").save(name="Twice")
    Tab(admin, "/admin/workspaces/apikey/add/").save(name="Twice")
    assert ApiKey.objects.filter(name="Twice").count() == 2


def test_adding_a_subscriber_never_takes_over_one(admin, api, write):
    login = {"email": "new@example.com", "password": "a long new password"}
    write("Has a boat", user="shop", channel="web")
    assert api.post(f"{A}/subscribers", subscriber="shop", **login).status_code == 409
    shop = api.post(f"{A}/subscribers", subscriber="shop", name="Shop").json()["id"]
    assert api.post(f"{A}/subscribers", subscriber="shop", name="Other").status_code == 409
    assert "exists" in Tab(admin, f"{A}/memory/subscribers/new").save(external_id="shop").text
    assert Subscriber.objects.values_list("name", "login").get() == ("Shop", None)

    assert "1 note" in admin.get(f"{A}/memory/subscribers/{shop}/login").text
    Tab(admin, f"{A}/memory/subscribers/{shop}/login").save(**login)
    renamed = api.patch(f"{A}/subscribers/{shop}", name="The shop").json()
    assert (renamed["name"], renamed["email"]) == ("The shop", login["email"])


def test_two_tabs_a_double_click_and_a_reload(server, open_browser):
    workspace = server.new_workspace()
    workspace.api.post("/agents", json={"slug": "helper"})
    first = open_browser(workspace.email, workspace.password, refusals=[409])
    second = first.context.new_page()
    for page in (first, second):
        page.goto(f"{A}/memory")
    second.get_by_label("User memory").uncheck()
    first.get_by_label("Keep memory for").select_option("180")
    for page in (second, first):
        page.get_by_role("button", name="Save settings").first.click()
        expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert_accessible(first)
    now = workspace.api.get(A).json()
    assert (now["memory_enabled"], now["retention_days"]) == (False, 180)

    first.goto("/admin/workspaces/apikey/add/")
    first.get_by_label("Name").fill("Once")
    first.get_by_role("button", name="Make the key").dblclick()
    expect(first.locator("#secret")).to_contain_text("mh_")
    first.reload()
    expect(first.get_by_text("nothing was done a second time")).to_be_visible()
    assert [key["name"] for key in workspace.api.get("/keys").json()["results"]].count("Once") == 1
