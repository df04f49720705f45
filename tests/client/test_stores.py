"""Both clients, against the real server."""

import json
from datetime import UTC, datetime

import pytest

import memoryhub_client as client


@pytest.fixture
def hub(connect, server, agent_key):
    return connect(server.url, agent_key)


@pytest.fixture
def ada(hub, slug):
    return hub.agent(slug).user("ada & co/1")


def texts(rows):
    return [row.text for row in rows]


def test_a_turn_is_learned_served_cited_and_rated(ada):
    at = datetime.now(UTC).replace(microsecond=0)
    said = [{"role": "user", "content": "I live in Lisbon.", "id": "m1", "at": at}]

    job = ada.wait(ada.add_messages(said, thread="t1"))

    assert "Lisbon" in job.result["saved"][0]["text"]
    (note,) = ada.notes.list()
    assert (note.evidence[0].message_id, note.evidence[0].said_at) == ("m1", at)
    assert "Lisbon" in ada.context("Where do I live?", thread="t2").text
    (found,) = ada.search("Lisbon", kinds=["note"])
    assert [each.id for each in ada.cite(f"Lisbon [{found.cite}]").citations] == [note.id]
    assert ada.wait(ada.feedback("up", thread="t1")) is None
    assert ada.wait(ada.review(thread="t1")).status == "done"
    assert [message.content for message in ada.messages("t1")] == ["I live in Lisbon."]
    assert ada.forget_thread("t1").erased["messages"] == 1
    assert list(ada.threads()) == []


def test_notes_are_paged_edited_retired_and_forgotten(ada):
    written = [ada.notes.add(f"Owns a {thing}.") for thing in ("kayak", "cello", "loom")]
    kayak = written[0].id

    assert texts(ada.notes.list(page_size=2)) == texts(reversed(written))
    assert ada.notes.update(kayak, text="Owns a canoe.").text == "Owns a canoe."
    assert "Owns a kayak." in texts(ada.notes.get(kayak).history)
    assert ada.notes.retire(kayak).status == "retired"
    assert ada.notes.reactivate(kayak).status == "active"
    assert ada.notes.forget(kayak).erased["notes"] == 1
    assert len(list(ada.notes.list(status="all"))) == 2


def test_a_handle_reaches_nobody_else(hub, slug, ada):
    bob = hub.agent(slug).user("bob")
    note = bob.notes.add("Keeps bees.")
    file = bob.attachments.upload(("bees.txt", b"Hive plans"), thread="t")

    for attempt in (ada.notes.get, ada.notes.forget):
        with pytest.raises(client.NotFoundError):
            attempt(note.id)
    for attempt in (ada.attachments.download, ada.knowledge.download, ada.knowledge.delete):
        with pytest.raises(client.NotFoundError):
            attempt(file.id)
    with pytest.raises(client.NotFoundError):
        ada.messages("t")
    with pytest.raises(TypeError, match="bound to one user"):
        ada.context("bees", user="bob")
    for nobody in (None, " "):
        with pytest.raises(ValueError, match="not blank"):
            hub.agent(slug).user(nobody)


def test_a_profile_is_written_read_and_forgotten(manager, slug, ada):
    manager.agent(slug).set_schema([{"name": "plan", "type": "text"}], stages=["trial"])

    ada.profile.update({"plan": "gold"}, stage="trial", reason="upgraded")

    profile = ada.profile.get()
    assert (profile.values, profile.stage) == ({"plan": "gold"}, "trial")
    assert [change.new for change in ada.profile.history(field="plan")] == ["gold"]
    assert "gold" in ada.profile.adaptations()
    ada.profile.forget("plan")
    assert ada.profile.get().values == {}


def test_files_are_uploaded_parsed_and_deleted(ada, tmp_path):
    (tmp_path / "refunds.md").write_text("Refunds take nine days.")
    shared = ada.knowledge.upload(tmp_path / "refunds.md")
    own = ada.attachments.upload(("lease.txt", b"The rent is due on Fridays."), thread="move")
    broken = ada.knowledge.upload(("broken.pdf", b"%PDF-1.7 and no more"))

    ada.wait(shared)
    ada.wait(own)
    with pytest.raises(client.JobFailedError) as failure:
        ada.wait(broken)

    assert failure.value.detail == ada.knowledge.get(broken.id).error
    assert ada.search("refunds")[0].document_id == shared.id
    assert "Fridays" in ada.attachments.text(own.id)
    assert ada.attachments.download(own.id) == b"The rent is due on Fridays."
    ada.wait(ada.knowledge.replace(shared.id, ("refunds.md", b"Refunds take a day.")))
    assert [each.id for each in ada.knowledge.list(status="ready")] == [shared.id]
    ada.attachments.delete(own.id)
    assert list(ada.attachments.list()) == []


def test_entries_keep_their_keys_and_versions(ada, fleet):
    entries = ada.fleet(fleet.slug)
    for key in ("a/b", "..", "50% + ?#", "%2F", "汇率"):
        entries.put(key, "first")
        assert entries.get(key).key == key
        entries.forget(key)

    assert entries.put_many([{"key": "plan", "content": "Ship.", "category": "core"}]).stored == 1
    with pytest.raises(client.ConflictError) as stale:
        entries.put("plan", "Wait.", version=0)

    assert stale.value.code == "stale_version"
    assert [entry.content for entry in entries.list()] == ["Ship."]
    assert [each.id for each in ada.teams()] == [fleet.id]


def test_project_context_is_read_by_a_user_and_changed_by_a_manager(manager, ada):
    statement = manager.project_context.add("The fiscal year starts in April.")
    listed = texts(ada.project_context.list())
    manager.project_context.remove(statement.id)

    assert listed == [statement.text]
    with pytest.raises(client.ForbiddenError):
        ada.project_context.add("Anything goes.")


def test_tools_pausing_export_and_forgetting(ada):
    assert "search_memory" in {tool["name"] for tool in ada.tools(format="anthropic").tools}
    ada.call_tool("record_agent_user_memory", '{"text": "Keeps bees."}')
    ada.pause()
    with pytest.raises(client.MemoryhubError) as refusal:
        ada.notes.add("Keeps goats.")
    ada.resume()

    assert refusal.value.code == "paused"
    assert "Keeps bees." in str([json.loads(line) for line in ada.export().splitlines()])
    assert ada.forget(asked_in_thread="t").erased["notes"] == 1
    assert ada.add_messages([{"role": "user", "content": "Bye"}], thread="t").thread_id is None


def test_a_pinned_key_needs_no_user(connect, server, manager, slug):
    key = manager.agent(slug).create_key("own", user="ada")

    connect(server.url, key.key).agent(slug).pinned_user().notes.add("Keeps bees.")

    assert texts(manager.agent(slug).user("ada").notes.list()) == ["Keeps bees."]
    assert key.key not in repr(key)


def test_a_manager_changes_settings_and_calls_any_route(manager, slug):
    assert manager.agent(slug).update(retention_days=None).retention_days is None
    assert manager.agent(slug).settings() in manager.agents()
    assert manager.request("GET", "/audit", limit=1)["results"][0]["event"]


def test_errors_carry_the_servers_code_and_detail(connect, server, slug, ada):
    with pytest.raises(client.RefusedError) as secret:
        ada.notes.add("My password is hunter2!x9")
    with pytest.raises(client.InvalidRequestError, match="colour"):
        ada.notes.add("Likes teal.", colour="teal")
    with pytest.raises(client.TooLargeError):
        ada.notes.add("long " * 5000)
    with pytest.raises(client.AuthenticationError):
        connect(server.url, "wrong").agent(slug).context()

    assert (secret.value.status, secret.value.code, secret.value.field) == (422, "secret", "text")
    assert secret.value.detail in str(secret.value)


def test_public_marks_and_the_speakers_name(server, live_workspace, slug):
    with client.Memoryhub(server.url, live_workspace.key) as hub:
        agent = hub.agent(slug)
        document = agent.knowledge.upload(("hours.txt", b"We open at nine."), public=True)
        assert document.public
        assert not agent.knowledge.update(document.id, public=False).public
        said = [{"role": "user", "name": "Gil", "content": "Hello"}]
        agent.user("host").add_messages(said, thread="t", speaker="Hana")
        assert b'"speaker":"Hana"' in agent.user("host").export()


def test_a_fix_is_found_by_its_error_and_its_repository(ada):
    text, shop = "On ld: cannot find -lpq, install libpq-dev.", {"repository": "shop"}
    ada.notes.add(text, kind="recovery", metadata=shop)

    assert [it.text for it in ada.fixes("ld: cannot find -lpq", metadata=shop).items] == [text]
    assert ada.fixes("ld: cannot find -lpq", metadata={"repository": "blog"}).text == ""
