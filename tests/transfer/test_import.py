"""Import takes files that anyone may have written."""

import io
import json
from uuid import uuid4

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.audit.models import LedgerEntry
from apps.core.errors import Forbidden
from apps.memories.models import Note
from apps.transfer import services as transfer
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject
from tests.support.scan import tables_holding
from tests.transfer.exports import comparable, download, file_of, lines_of, rows, upload

AGENT = "/agents/helper"
IMPORT = f"{AGENT}/import"
CARD = "4111 1111 1111 1111"


@pytest.fixture
def lines(api, plant, committed):
    """The export of a user who was never here."""
    plant("Zq7marker", "ada")
    exported = lines_of(download(api, f"{AGENT}/export", user="ada"))
    with committed():
        api.post(f"{AGENT}/forget", user="ada")
    LedgerEntry.objects.all().delete()
    return exported


def number_of(lines, row):
    return next(n for n, line in enumerate(lines, 1) if line.get("row") is row)


def test_a_bad_line_is_named_and_nothing_is_imported(api, lines, stored_files):
    faults = [
        ("notes", {"status": "Zq7marker"}, "'status': Expected one of: active"),
        ("notes", {"Has Zq7marker": 1}, "no column '(name withheld)'"),
        ("notes", {"text": 7}, "Expected a string"),
        ("notes", {"text": "x" * 17_000}, "16 KiB"),
        ("notes", {"text": "a\x00b"}, "null character"),
        ("notes", {"owner": "bob"}, "no column 'owner'"),
        ("notes", {"said_at": "Zq7marker"}, "'said_at': Expected a time"),
        ("notes", {"metadata": {"card": CARD}}, "secret"),
        ("notes", {"superseded_by": str(uuid4())}, "same user"),
        ("notes", {"superseded_by": rows(lines, "notes")[0]["id"]}, "circle"),
        ("messages", {"thread": str(uuid4())}, "id of a thread above"),
        ("messages", {"position": -1}, "greater than or equal to 0"),
        ("profile", {"value": {"a": 1}}, "A profile value"),
        ("profile", {"value": CARD}, "secret"),
        ("attachments", {"file": "documents/another"}, "true or false"),
        ("attachment_passages", {"text": None}, "may not be null"),
    ]
    for store, change, reason in faults:
        broken = json.loads(json.dumps(lines))
        row = rows(broken, store)[0]
        row.update(change)
        problem = upload(api, IMPORT, file_of(broken)).json()
        assert problem["line"] == number_of(broken, row), problem
        assert problem["detail"].startswith(f"Line {problem['line']}: ")
        assert reason in problem["detail"]
    assert tables_holding("Zq7marker") == set()
    assert not any(b"Zq7marker" in content for content in stored_files())


def test_a_damaged_file_is_refused(api, lines):
    whole = file_of(lines).splitlines(keepends=True)
    for data, line, reason in (
        (whole[:-1], len(whole) - 1, "cut short"),
        ([*whole[:3], b'{"store": \n', *whole[4:]], 4, "not valid JSON"),
        ([*whole[:-2], whole[-1]], len(whole) - 1, "not what 'end' says"),
        ([*whole, whole[1]], len(whole) + 1, "as the last line"),
        (whole[1:], 1, "neither the header"),
        ([file_of([{**lines[0], "version": 2}])], 1, "version 1"),
    ):
        problem = upload(api, IMPORT, b"".join(data)).json()
        assert (problem["status"], problem["line"]) == (400, line)
        assert reason in problem["detail"]
    assert not Subject.objects.exists()


def test_a_clash_with_what_is_here_changes_nothing(api, lines):
    api.post(f"{AGENT}/notes", user="ada", text="Walks", key="Zq7marker")
    keyed = next(row for row in rows(lines, "notes") if row["key"])
    keyed.update(status="active", superseded_by=None)
    problem = upload(api, IMPORT, file_of(lines)).json()
    assert (problem["status"], lines[problem["line"] - 1]["row"]["key"]) == (409, "Zq7marker")
    assert Note.objects.get().text == "Walks"


def test_secrets_are_masked(api, lines):
    for store, column in (("messages", "content"), ("notes", "text"), ("attachments", "text")):
        rows(lines, store)[0][column] = f"My card is {CARD}"
    assert upload(api, IMPORT, file_of(lines)).status_code == 200
    assert tables_holding(CARD) == set()


def test_ids_of_other_peoples_rows_reach_nothing(api, outsider, plant, agent):
    victim = plant("Victim", "victim")
    before = download(api, "/workspace/export")
    lines = lines_of(download(api, f"{AGENT}/export", user="victim").replace(b"Victim", b"Forged"))
    rows(lines, "users")[0]["external_id"] = "mallory"
    assert upload(outsider, IMPORT, file_of(lines)).status_code == 200

    (thread,) = rows(lines, "threads")
    lines = [
        line
        for line in lines
        if line.get("store") in (None, "users", "notes") and "file" not in line
    ]
    rows(lines, "users")[0]["external_id"] = "trudy"
    rows(lines, "notes")[0]["lesson_of"] = thread["id"]
    assert upload(outsider, IMPORT, file_of(lines)).status_code == 200
    assert not Note.objects.exclude(lesson_of=None).exists()
    lines.insert(-1, {"store": "threads", "row": {**thread, "subject": str(agent.id)}})
    assert upload(outsider, IMPORT, file_of(lines)).status_code == 400

    assert comparable(download(api, "/workspace/export")) == comparable(before)
    assert not victim.notes.filter(text__contains="Forged").exists()


def test_one_users_row_cannot_link_to_anothers(api, outsider, plant):
    plant("First")
    plant("Second")
    lines = lines_of(download(api, f"{AGENT}/export/all"))
    rows(lines, "quotes")[0]["message"] = rows(lines, "messages")[-1]["id"]
    assert "someone else" in upload(outsider, IMPORT, file_of(lines)).json()["detail"]


def test_a_caller_imports_only_where_they_could_write(api, key_api, lines, system, agent, ada):
    whole_agent, user = download(api, f"{AGENT}/export/all"), file_of(lines)
    assert upload(key_api(), IMPORT, whole_agent).status_code == 403
    assert upload(key_api(read_only=True), IMPORT, user).status_code == 403
    assert upload(key_api(pin=ada), IMPORT, user, user="bob").status_code == 404
    assert upload(api, IMPORT, whole_agent, user="bob").status_code == 400
    assert upload(api, "/workspace/import", user).status_code == 400
    smuggled = file_of([lines[0], *lines_of(whole_agent)[1:]])
    assert "'store' is one of" in upload(key_api(), IMPORT, smuggled).json()["detail"]
    rows(lines, "users")[0].update(channel="widget", subscriber="sub")
    assert upload(key_api(), IMPORT, file_of(lines)).status_code == 404
    with pytest.raises(Forbidden):
        transfer.import_file(Caller.for_person(ada), io.BytesIO(user), who=ada)
    api.post(f"{AGENT}/pause", user="ada")
    assert upload(api, IMPORT, user).json()["code"] == "paused"
    assert (Subject.objects.count(), Agent.objects.count()) == (0, 1)


def test_no_value_in_any_column_gives_a_server_error(api, plant, outsider):
    plant("Zq7marker", "ada")
    original = download(api, "/workspace/export")
    places = [
        (n, name) for n, line in enumerate(lines_of(original)) for name in line.get("row", ())
    ]
    odd = [None, True, -1, 2**63, 1.5, "", " ", "x" * 300, [], [None], [[1]], {}, str(uuid4()),
           "0001-01-01T00:00:00+23:00", "2026-01-01T00:00:00", "2026-13-01T00:00:00Z"]  # fmt: skip

    @settings(
        max_examples=40,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.sampled_from(places), st.sampled_from(odd))
    def check(place, value):
        lines = lines_of(original)
        lines[place[0]]["row"][place[1]] = value
        with transaction.atomic():
            assert upload(outsider, "/workspace/import", file_of(lines)).status_code < 500
            transaction.set_rollback(True)

    check()


class TestFromMem0:
    MEMORIES = [
        {"id": "1", "memory": "Likes tea", "user_id": "ada", "metadata": {"via": "chat"},
         "categories": ["food"], "created_at": "2023-07-20T01:30:36.275141-07:00"},
        {"id": "2", "memory": f"Pays with {CARD}", "user_id": "bob", "metadata": None},
    ]  # fmt: skip

    @pytest.mark.parametrize("answer", [MEMORIES, {"count": 2, "next": None, "results": MEMORIES}])
    def test_each_memory_becomes_a_note_once(self, api, agent, answer):
        data = json.dumps(answer, indent=2).encode()
        assert upload(api, IMPORT, data).json()["added"] == {"notes": 2}
        assert upload(api, IMPORT, data).json()["added"] == {}
        (note,) = api.get(f"{AGENT}/notes", user="ada").json()["results"]
        assert note["metadata"] == {"via": "chat", "categories": ["food"]}
        assert (note["said_at"][:10], note["confirmations"]) == ("2023-07-20", 0)
        assert api.post(f"{AGENT}/search", user="ada", query="tea").json()["results"]
        assert tables_holding(CARD) == set()

    def test_strangers_are_never_pooled(self, api, agent):
        nameless = json.dumps([*self.MEMORIES, {"memory": "Likes rain"}]).encode()
        assert (
            upload(api, IMPORT, nameless)
            .json()["detail"]
            .startswith("Memory 3: 'user' is required")
        )
        assert "several users" in upload(api, IMPORT, nameless, user="eve").json()["detail"]
        assert not Note.objects.exists()
