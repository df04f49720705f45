"""Walks every address of the admin, so that a new one is covered without being named."""

import pytest
from django.contrib.admin import autodiscover, site
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.audit.models import Entry
from apps.workspaces import access
from apps.workspaces.admin_site import navigation
from apps.workspaces.callers import Caller
from apps.workspaces.models import Login, Workspace
from tests.privacy import planting

autodiscover()

MARKUP = "<img src=Zq7>"  # no slash, which would end a file's name
NESTED = "Zq7nested"


def addresses(workspace):
    """Those that name no row, and those of a few rows of each model, whoever's they are."""
    general, of_rows = ["/admin/", "/admin/jsi18n/"], []
    for model, each in site._registry.items():
        rows = list(each.rows(Caller.system(workspace)).order_by("id"))
        assert rows, f"The fill fixture should make a {model._meta.verbose_name}."
        base = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for route in (str(url.pattern) for url in each.get_urls()):
            if "<uuid:object_id>" not in route:
                general.append(base + route)
                continue
            ids = {str(row.id) for row in (rows[0], rows[len(rows) // 2], rows[-1])}
            of_rows += [base + route.replace("<uuid:object_id>", id_) for id_ in sorted(ids)]
    return general, of_rows


def text_of(response):
    return response.getvalue().decode()


def test_the_admin_passes_djangos_checks_and_has_no_groups():
    assert site.check(None) == []
    assert "auth" not in {model._meta.app_label for model in site._registry}


def test_an_admin_opens_everything_with_markup_as_text(admin, workspace, fill):
    subject = fill(workspace, MARKUP)
    general, of_rows = addresses(workspace)
    tabs = [
        url
        for owner in (subject, subject.agent)
        for url, _, _ in navigation.tabs(admin.get("/admin/").wsgi_request, owner)
    ]
    shown = 0
    for url in general + of_rows + tabs:
        response = admin.get(url, follow=True)
        assert response.status_code in (200, 405), url  # 405: a button that acts on POST
        assert "no-store" in response["Cache-Control"], url
        if "html" in response["Content-Type"]:
            assert MARKUP not in text_of(response), url
            shown += "&lt;img src=Zq7&gt;" in text_of(response)
    assert shown > 50
    assert not LogEntry.objects.exists()


def test_nested_visitors_are_never_shown(admin, workspace, system, agent):
    visitor = access.identify(system, agent, NESTED, "widget", "sub")
    subject = planting.plant(system, visitor, NESTED)
    for model, each in site._registry.items():
        base = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        pages = [
            base,
            f"{base}?user={subject.id}",
            *(f"{base}{name}/" for name in each.other_lists),
        ]
        for row in each.rows(system)[:4]:
            pages += [f"{base}{row.id}/change/", f"{base}{row.id}/delete/"]
        for url in pages:
            response = admin.get(url)
            assert response.status_code in (200, 302, 404), url
            assert NESTED not in text_of(response), url
    for url in ("workspace", f"agent/{agent.id}"):
        assert NESTED not in text_of(admin.post(f"/admin/workspaces/{url}/export/"))


def test_no_one_else_gets_in(browse_as, client, workspace, fill):
    fill(workspace, MARKUP)
    general, of_rows = addresses(workspace)
    superuser = Login.objects.create_superuser("root@example.com", "a long password")
    owner, root = browse_as("owner"), browse_as(superuser)
    for url in general + of_rows:
        assert owner.get(url).status_code == owner.post(url).status_code == 403, url
    for url in general:
        assert root.get(url).status_code == 403, url
        assert client.get(url)["Location"] == f"/login?next={url}"


def test_another_workspaces_admin_finds_nothing(browse_as, workspace, outsider, fill):
    subject = fill(workspace, "Zq7ours")
    other = Workspace.objects.get(name="Other")
    fill(other, "theirs", slug="other")
    login = other.members.get().login
    workspace.members.create(login=login, role="viewer")  # which adds nothing
    stranger = browse_as(login)
    general, of_rows = addresses(workspace)
    for url in of_rows:
        assert stranger.get(url).status_code == 404, url
        assert stranger.post(url).status_code in (404, 405), url
    for url in general:
        for query in ({}, {"agent": subject.agent_id, "user": subject.id}):
            page = text_of(stranger.get(url, query))
            assert "Zq7ours" not in page, url
            assert "admin@example.com" not in page, url
            assert query or str(subject.agent_id) not in page, url

    stranger.post("/workspace", {"workspace": workspace.id})
    assert "account/switch.html" in [it.name for it in stranger.get("/admin/").templates]
    assert stranger.post("/admin/").status_code == 403


def test_lists_run_a_fixed_number_of_queries_and_never_count(admin, workspace, fill):
    def queries():
        lists = [url for url in addresses(workspace)[0] if not url.endswith(("delete/", "export/"))]
        found = {}
        for url in lists:
            with CaptureQueriesContext(connection) as captured:
                admin.get(url)
            found[url] = len(captured)
            for query in captured:
                sql = query["sql"] or ""  # psycopg keeps no text for a prepared statement
                assert not sql.startswith(("SELECT COUNT", "SELECT DISTINCT")), url
        return found

    fill(workspace, "first")
    fill(workspace, "second", slug="second")
    before = queries()
    fill(workspace, "third", slug="third")
    assert queries() == before
    assert max(before.values()) <= 8


def test_reads_of_memory_are_audited(admin, member, workspace, fill):
    subject = fill(workspace, "Zq7marker")
    note, thread = subject.notes.first(), subject.threads.get()
    for url, event, row in (
        ("memories/note/?q=Zq7marker", "note.list", note),
        (f"memories/note/{note.id}/change/", "note.read", note),
        (f"memories/note/{note.id}/delete/", "note.read", note),
        (f"conversations/thread/{thread.id}/change/", "thread.read", thread),
        (f"schemas/fieldvalue/?user={subject.id}", "profile.list", subject.values.first()),
        ("knowledge/document/attachments/", "attachment.list", subject.attachments.get()),
        (f"workspaces/subject/{subject.id}/change/", "user.read", subject),
    ):
        admin.get(f"/admin/{url}")
        entry = Entry.objects.latest("id")
        assert (entry.event, entry.actor_id) == (event, member("admin").id)
        assert (entry.subject_id, entry.agent_id) == (subject.id, subject.agent_id)
        assert row.id in entry.object_ids
    note.refresh_from_db()
    assert note.recall_count == 0


@pytest.mark.parametrize(
    "query",
    ["agent=x", "user=x", "cursor=x", "o=9.x", "p=-1", "q=%00", "id=x", "since=x", "_popup=1"],
)
def test_odd_addresses_get_an_answer(admin, query):
    for url in ("memories/note/", "audit/entry/", "audit/entry/export/", "teams/entry/"):
        assert admin.get(f"/admin/{url}?{query}").status_code < 500


def test_a_hidden_column_cannot_be_probed_through_the_address(admin, agent):
    page = admin.get("/admin/workspaces/agent/", {"identity_key__startswith": "not hex"})
    assert list(page.context["cl"].result_list) == [agent]


def test_the_admins_own_login_leads_to_ours(client, db):
    assert client.get("/admin/login/?next=/admin/")["Location"] == "/login?next=/admin/"
    assert client.get("/admin/login")["Location"] == "/login"
    assert client.get("/admin")["Location"] == "/admin/"
