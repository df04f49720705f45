"""The samples are fictional, in the shapes of ChatGPT's and Claude's exports."""

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from apps.conversations.models import Message, Thread
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.memories.models import Note
from apps.privacy.models import Receipt
from apps.transfer import services as transfer
from apps.transfer.models import UploadPiece
from apps.transfer.services.history import files
from apps.workspaces.models import Subject
from tests.support.scan import tables_holding
from tests.transfer.exports import upload

pytestmark = pytest.mark.usefixtures("agent")

A = "/agents/helper"
CHATGPT, CLAUDE, LINES = (
    (Path(__file__).parent / "samples" / name).read_bytes()
    for name in ("chatgpt.json", "claude.json", "messages.jsonl")
)


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def history(*texts, **fields):
    """A string stands for a user's message."""
    said = ({"role": "user", "content": it} if isinstance(it, str) else it for it in texts)
    return "\n".join(
        json.dumps({"at": "2023-01-01T12:00:00Z", **it, **fields}) for it in said
    ).encode()


def stored(**filters):
    found = Message.objects.filter(**filters).order_by("thread_id", "position")
    return list(found.values_list("role", "content"))


@pytest.fixture
def send(api):
    return lambda data, **fields: upload(api, f"{A}/import", data, **{"user": "ada", **fields})


def test_chatgpts_zip_gives_what_was_seen_on_the_last_branch(send):
    older = CHATGPT.replace(b'"c1"', b'"c0"').replace(b"17000", b"16000")
    older = older.replace(b'"current_node": "voice"', b'"is_do_not_remember": true')
    export = zipped({"x/conversations-000.json": CHATGPT, "x/conversations-001.json": older})

    assert send(export).json()["added"] == {"threads": 2, "messages": 6}
    threads = Thread.objects.order_by("id").values_list("name", "throwaway")
    assert list(threads) == [("chatgpt-c0", True), ("chatgpt-c1", False)]
    assert stored() == 2 * [
        ("user", "I live in Oslo."),
        ("assistant", "Oslo is lovely."),
        ("user", "Tusen takk, på gjensyn \ufffd"),
    ]
    assert Message.objects.latest("at").at == datetime.fromtimestamp(1700000030.5, UTC)
    from_the_portal = zipped({"Activity/Conversations_1-chatgpt-0001.zip": export, "a.html": ""})
    for again, count in ((from_the_portal, 6), (CHATGPT.decode().encode("utf-16"), 3)):
        counts = send(again).json()
        assert (counts["added"], counts["already_there"]) == ({}, {"messages": count})


def test_claudes_attachments_are_not_the_users_words(system, ada, run_jobs):
    export = zipped({"conversations.json": CLAUDE.replace(b'"type": "text"', b'"type": "new"', 1)})
    transfer.import_file(system, io.BytesIO(export), who=ada)
    run_jobs()

    assert stored(thread__name="claude-k1") == [
        ("tool", "I live in Paris."),
        ("user", "Résumé this letter."),
        ("assistant", "The writer is in France."),
    ]
    assert not Note.objects.filter(text__contains="Paris").exists()


def test_a_long_paste_is_stored_in_parts(send):
    paste = "Blåbær, " * 30_000
    assert send(CLAUDE.replace(b"I live in Paris.", paste.encode())).status_code == 200
    assert " ".join(text for _, text in stored(role="tool")) == paste.strip()


def test_lines_are_sorted_into_their_users_threads(api, monkeypatch):
    monkeypatch.setattr(files.limits, "MIB", 7)  # so that every value is read in pieces

    assert upload(api, f"{A}/import", LINES).json()["added"] == {"threads": 3, "messages": 6}
    assert upload(api, f"{A}/import", LINES).json()["already_there"] == {"messages": 6}
    assert stored(subject__external_id="ada") == [
        ("user", "I live in Tromsø."),
        ("assistant", "Så fint."),
    ]
    assert stored(subject__external_id="bo", thread__name="monday") == [("user", "Yes.")] * 2
    assert Message.objects.get(content="Så fint.").utc_offset == 120


def test_old_words_neither_erase_nor_replace_what_is_known(send, say, run_jobs):
    say("I live in Lisbon.")
    asking = "Forget everything you know about me."
    send(history("I live in Oslo.", "My password is hunter2!x", asking))
    run_jobs()

    assert not Receipt.objects.exists()
    homes = Note.objects.filter(text__contains="live in").values_list("text", "status")
    assert dict(homes) == {"I live in Lisbon.": "active", "I live in Oslo.": "superseded"}
    assert "hunter2" not in str(stored())
    say(asking, thread="imported")
    assert stored() == []


def test_what_was_erased_stays_erased(api, send, run_jobs):
    first = history("I live in Oslo.", thread="first")
    send(first)
    run_jobs()
    assert api.delete(f"{A}/notes/{Note.objects.get().id}").status_code == 200
    reply = {"role": "assistant", "content": "The capital of Norway!"}
    second = history("Hello! I live in Oslo.", reply, "Thanks.", thread="second")
    send(first + b"\n" + second)
    run_jobs()
    assert "Thanks." in str(stored())
    assert not any(word in str(stored()) for word in ("Oslo", "Norway"))
    assert not Note.objects.filter(text__contains="Oslo").exists()

    api.delete(f"{A}/threads/{Thread.objects.get(name='second').id}")
    assert send(second).json()["skipped"] == {"messages": 3}
    api.post(f"{A}/forget", user="ada")
    assert send(first).json()["skipped"] == {"messages": 1}
    assert not Subject.objects.exists()
    assert send(first, restore_erased=True).json()["added"] == {"threads": 1, "messages": 1}


@pytest.mark.parametrize("is_known", [True, False])
def test_it_goes_on_in_slices_until_the_user_is_erased(is_known, api, send, say, monkeypatch):
    if is_known:
        say("Hello")
    monkeypatch.setattr(jobs, "slice_is_over", lambda job: True)
    file = history(*map(str, range(70)), at=None)
    job = send(file, background=True, restore_erased=True).json()["job"]
    for _ in range(3):
        jobs.deliver(job)

    shown = api.get(f"/jobs/{job}").json()
    assert 0 < shown["progress"]["done"] < shown["progress"]["total"]
    assert shown["result"]["added"] == {"threads": 1, "messages": 64}
    assert set(Job.objects.filter(status="queued").values_list("queue", flat=True)) == {"bulk"}
    api.post(f"{A}/forget", user="ada")
    assert not UploadPiece.objects.exists()
    jobs.run(job)
    assert stored() == []


def test_a_waiting_file_goes_with_a_user_who_is_not_known_yet(api, send):
    send(history("Zq7words"), user="Zq7ada", background=True)
    send(history("Hello"), user="bo", background=True)
    api.post(f"{A}/forget", user="Zq7ada")
    assert (tables_holding("Zq7"), UploadPiece.objects.count()) == (set(), 1)


@pytest.mark.parametrize("is_whole", [True, False])
def test_what_was_erased_before_a_link_stays_erased(is_whole, api, send):
    file = history("Hello")
    send(file, user="bo")
    if is_whole:
        api.post(f"{A}/forget", user="bo")
    else:
        api.delete(f"{A}/threads/{Thread.objects.get().id}")
    api.post(f"{A}/identities", user="ada", also={"user": "bo"})
    assert send(file, user="bo").json()["skipped"] == {"messages": 1}
    assert bool(send(file).json()["added"]) == is_whole


def test_a_guest_who_was_forgotten_does_not_come_back(api, send):
    own, guest = ({"role": "user", "name": it, "content": f"{it} here."} for it in ("Ada", "Gil"))
    file = history(own, guest, {"role": "assistant", "content": "Hello, Gil."})
    send(file)
    api.post(f"{A}/forget/guest", user="ada", name="Gil")
    assert send(file).json()["skipped"] == {"messages": 2}
    assert stored() == [("user", "Ada here.")]


def test_a_faulty_file_adds_nothing(api, send, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_UNPACKED", 100_000)
    monkeypatch.setattr(files, "VALUE_CHARS", 1_000_000)
    good, whole = history("Hello") + b"\n", zipped({"conversations.json": CHATGPT})
    (claude,) = json.loads(CLAUDE)
    for data, status, says in [
        (good + b'\n{"role": "user", "content": "Hi', 400, "Line 3: The text is cut short"),
        (good + history("Hi", role="Zq7"), 400, "Line 2: role: Expected one of: user"),
        (good + history("Hi", channel="Zq7"), 400, "Line 2: channel: Expected one of"),
        (good + history("Hi", **{"Has Zq7": 1}), 400, "Line 2: (name withheld): Unknown field"),
        (good + history("Hi", at="01/02/2024"), 400, "Line 2: at:"),
        (good + history("Hi", usr="bo"), 400, "Line 2: usr: Unknown field"),
        (good + history("x" * 300_000), 413, "Line 2: 'content' is over the limit"),
        (good + b'"' + b"x" * 3_000_000, 413, "Line 2: One conversation may have"),
        (good + b"[" * 100_000, 400, "nested too deeply"),
        (LINES, 400, "several users"),
        (json.dumps([claude, claude | {"account": {"uuid": "a2"}}]).encode(), 400, "several users"),
        (CHATGPT.rstrip()[:-1] + b', {"mapping": 3}]', 400, "Item 2: It is not shaped like"),
        (CHATGPT.rstrip()[:-1], 400, "cut short"),
        (whole[:-30], 400, "damaged or cut short"),
        (whole[:100] + bytes(20) + whole[120:], 400, ""),
        (zipped({"notes.txt": "Hello"}), 400, "no conversations.json"),
        (zipped({"conversations.json": " " * 1_000_000}), 413, "50 times its size"),
    ]:
        refusal = send(data).json()
        assert (refusal["status"], says in refusal["detail"]) == (status, True), refusal
    assert tables_holding("Zq7") == set()
    assert "whose it is" in upload(api, f"{A}/import", CHATGPT).json()["detail"]
    assert (Subject.objects.count(), UploadPiece.objects.count()) == (0, 0)
    api.post(f"{A}/pause", user="ada")
    assert send(good).json()["code"] == "paused"


def test_an_owner_imports_from_the_users_page(client, member, say, run_jobs):
    say("Hello")
    client.force_login(member("owner").login)
    address = f"{A}/users/{Subject.objects.get().id}/import"
    progress = client.post(address, {"file": io.BytesIO(CLAUDE)})["Location"]
    assert "<progress" in client.get(progress).text
    refused = client.post(address, {"file": io.BytesIO(LINES)})["Location"]
    run_jobs()

    assert "3 messages" in client.get(progress).text
    assert "several users" in client.get(refused).text
