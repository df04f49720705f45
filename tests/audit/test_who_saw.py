import json
from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from apps.audit.models import Entry
from apps.workspaces.models import FormerMember
from apps.workspaces.services.members import prune_former_members

A = "/agents/helper"
LOG = "/admin/audit/entry/"


@pytest.fixture
def people(api, agent):
    named = {
        "ada": {"user": "ada"},
        "bob": {"user": "+47 555 01 234", "channel": "whatsapp"},
        "nested": {"user": "browser", "channel": "widget", "subscriber": "shop"},
    }
    return {
        name: api.post(f"{A}/notes", text="Likes tea", **who).json()["user_id"]
        for name, who in named.items()
    }


@pytest.fixture
def admin(client, member):
    client.force_login(member("admin").login)
    return client


def reads(api, **filters):
    entries = api.get("/audit", action="retrieve", **filters).json()["results"]
    return sorted(entry["event"] for entry in entries)


def test_lists_and_exports_are_filed_under_everyone_they_included(api, admin, people):
    api.get(f"{A}/users")
    admin.get("/admin/memories/note/")
    admin.post("/admin/workspaces/workspace/export/")
    api.post(f"{A}/notes", user="late", text="Likes tea")

    seen = ["note.list", "user.list", "workspace.export"]
    assert reads(api, user_id=people["ada"]) == reads(api, user="+47 (555) 01234") == seen
    assert reads(api, user_id=people["nested"]) == ["user.list"]
    assert reads(api, user="late") == reads(api, user="ad") == []
    for query in ({"user": people["ada"]}, {"person": "ada"}, {"id": people["ada"]}):
        rows = admin.get(LOG, query | {"does": 3}).context["cl"].result_list
        assert sorted(row.event for row in rows) == seen


def test_the_migration_files_earlier_reads_the_same_way(api, admin, people):
    admin.get("/admin/memories/note/")
    admin.post("/admin/workspaces/workspace/export/")
    api.get(f"{A}/export/all")

    def filed():
        return {entry.id: set(entry.subject_ids or ()) for entry in Entry.objects.all()}

    expected = filed()
    Entry.objects.update(subject_ids=None)
    migration = import_module("apps.audit.migrations.0004_whom_lists_included")
    with connection.cursor() as cursor:
        # A later migration renames this table.
        cursor.execute(migration.LISTS.replace("learning_contradiction", "memories_contradiction"))
        cursor.execute(migration.EXPORTS)
    assert filed() == expected


def test_an_export_says_whom_it_leaves_out(admin, people):
    assert "leaves out 1 visitor " in admin.get("/admin/workspaces/workspace/export/").text
    export = admin.post("/admin/workspaces/workspace/export/").getvalue()
    assert json.loads(export.splitlines()[0])["users_left_out"] == 1


def test_a_removed_member_is_named_for_as_long_as_the_log_is_kept(api, client, member, people):
    owner = member("owner")
    client.force_login(owner.login)
    client.get(f"{A}/users/{people['ada']}")
    api.delete(f"/members/{owner.id}")

    (read,) = api.get("/audit", user="ada", actor_kind="member").json()["results"]
    assert read["actor_name"] == "owner@example.com"
    for days, is_kept in [(None, True), (60, True), (30, False)]:
        api.patch("/workspace", audit_retention_days=days)
        with time_machine.travel(timezone.now() + timedelta(days=31)):
            prune_former_members()
        assert FormerMember.objects.exists() == is_kept
