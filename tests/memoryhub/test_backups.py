import json
import shutil
from uuid import uuid4

import boto3
import httpx
import psycopg
import pytest
from moto.server import ThreadedMotoServer

from tests.support.forms import join, log_in, submit
from tests.support.scan import tables_holding

PASSPHRASE = {"MEMORYHUB_BACKUP_PASSPHRASE": "kept somewhere else"}


@pytest.fixture
def bucket():
    """An S3 client on a loopback service, and the settings that make memoryhub use it."""
    service = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    service.start()
    url = "http://{}:{}".format(*service.get_host_and_port())
    login = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    s3 = boto3.client("s3", "us-east-1", endpoint_url=url, **login)
    s3.create_bucket(Bucket="files")
    environment = {name.upper(): value for name, value in login.items()}
    yield s3, environment | {"MEMORYHUB_S3_BUCKET": "files", "MEMORYHUB_S3_ENDPOINT_URL": url}
    service.stop()


def test_a_backup_restores_elsewhere(installation, take_turn, tmp_path):
    original, copy, backup = installation(), installation(), tmp_path / "backup.tar.gz"
    original.start()
    workspace = original.new_workspace()
    workspace.api.post("/agents", json={"slug": "support", "name": "Support"})
    take_turn(workspace.api, "Before the backup.")
    (original.home / "files/a").mkdir(parents=True)
    (original.home / "files/a/résumé.txt").write_text("stored")
    link = workspace.api.post("/agents/support/links", json={"user": "ada"}).json()["url"]

    assert original.run("backup", backup).stderr == ""
    assert backup.stat().st_mode & 0o077 == 0
    original.stop()
    assert copy.run("restore", backup).stderr == ""

    assert (copy.home / "files/a/résumé.txt").read_text() == "stored"
    assert (copy.home / "secret_key").read_text() == (original.home / "secret_key").read_text()
    assert "--force" in copy.run("restore", backup).stderr
    damaged = tmp_path / "damaged.tar.gz"
    damaged.write_bytes(backup.read_bytes()[:-20])
    assert "damaged" in copy.run("restore", damaged, "--force").stderr

    copy.start()
    take_turn(copy.client(workspace.key), "After the restore.")
    assert httpx.get(link.replace(original.url, copy.url)).status_code == 410
    with psycopg.connect(copy.database_url) as session:
        assert session.execute("SELECT count(*) FROM conversations_message").fetchone() == (2,)


def test_erasures_and_restrictions_outlive_an_encrypted_backup(installation, take_turn, tmp_path):
    old, new, backup = installation(PASSPHRASE), installation(), tmp_path / "backup"
    old.start()
    workspace, agent = old.new_workspace(), "/agents/support"
    api = workspace.api
    api.post("/agents", json={"slug": "support"})
    key = api.post(f"{agent}/keys", json={"name": "Leaked"}).json()
    for user, text in [("gone", "Zq7user"), ("ada", "Keeps bees"), ("ada", "Owns a Zq7boat")]:
        note = api.post(f"{agent}/notes", json={"user": user, "text": text}).json()
    take_turn(api, "Zq7thread")
    (thread,) = api.get(f"{agent}/threads?user=ada").json()["results"]
    statement = api.post("/project-context", json={"text": "Old price", "public": True}).json()
    api.post("/teams", json={"slug": "desk", "members": [{"agent": "support", "can_write": True}]})
    api.patch(f"{agent}/public", json={"allowed_origins": ["https://a.test", "https://b.test"]})
    member = join(old, api, "leaver@example.com")
    session = log_in(old, workspace.email, workspace.password)
    export = api.get("/workspace/export").content
    old.run("backup", backup)
    for method, path, body in [
        ("POST", f"{agent}/forget", {"user": "gone"}),
        ("DELETE", f"{agent}/notes/{note['id']}", None),
        ("DELETE", f"{agent}/threads/{thread['id']}", None),
        ("DELETE", f"/keys/{key['id']}", None),
        ("DELETE", f"/members/{member}", None),
        ("POST", f"{agent}/pause", {"user": "bob"}),
        ("PATCH", agent, {"auto_extract": False, "retention_days": 30}),
        ("PATCH", f"/project-context/{statement['id']}", {"text": "New price"}),
        ("PATCH", "/teams/desk", {"members": [{"agent": "support", "can_write": False}]}),
        ("PATCH", f"{agent}/public", {"allowed_origins": ["https://a.test"]}),
        ("PATCH", "/workspace", {"memory_enabled": False}),
    ]:
        api.request(method, path, json=body).raise_for_status()
    passwords = dict.fromkeys(("new_password1", "new_password2"), "a new long password")
    submit(session, "/password", old_password=workspace.password, **passwords)
    old.stop()
    assert not any(b"b.test" in file.read_bytes() for file in (old.home / "ledger").iterdir())

    assert f"password of {workspace.email}" in old.run("restore", backup, "--force").stdout
    new.environment["MEMORYHUB_BACKUP_PASSPHRASE"] = "another"
    assert "not its passphrase" in new.run("restore", backup).stderr
    new.environment |= PASSPHRASE
    assert "copy that one's `ledger` folder" in new.run("restore", backup).stdout
    shutil.copytree(old.home / "ledger", new.home / "ledger", dirs_exist_ok=True)
    new.start()

    api = new.client(workspace.key)
    assert api.post("/workspace/import", files={"file": export}).json()["skipped"]
    assert new.client(key["key"]).get(f"{agent}/notes?user=ada").status_code == 401
    assert len(api.get("/members").json()["results"]) == 1
    assert "sessionid" not in log_in(new, workspace.email, workspace.password).cookies
    settings = api.get(agent).json()
    assert (settings["auto_extract"], settings["retention_days"]) == (False, 30)
    assert api.get(f"{agent}/public").json()["allowed_origins"] == ["https://a.test"]
    assert not api.get("/teams/desk").json()["members"][0]["can_write"]
    assert not api.get("/project-context").json()["results"][0]["public"]
    assert not api.get("/workspace").json()["memory_enabled"]
    api.patch("/workspace", json={"memory_enabled": True})
    assert api.post(f"{agent}/notes", json={"user": "bob", "text": "Hi"}).json()["code"] == "paused"
    with psycopg.connect(new.database_url) as connection:
        assert tables_holding("Zq7", connection) == set()
        assert tables_holding("Keeps bees", connection)
        assert tables_holding(session.cookies["sessionid"], connection) == set()


def test_files_move_to_s3_and_back_through_backups(installation, bucket, tmp_path):
    s3, s3_settings = bucket
    on_disk, on_s3 = installation(), installation(s3_settings)
    entry = {"id": str(uuid4()), "created_at": "2026-01-01T00:00:00Z", "kind": "key"}
    (on_disk.home / "ledger").mkdir(parents=True)
    (on_disk.home / f"ledger/{entry['id']}.json").write_text(json.dumps(entry))
    on_disk.new_workspace()
    (on_disk.home / "files/a").mkdir(parents=True)
    (on_disk.home / "files/a/kept").write_text("stored")

    assert on_disk.run("backup", tmp_path / "first").stderr == ""
    assert on_s3.run("restore", tmp_path / "first").stderr == ""
    assert s3.get_object(Bucket="files", Key="memoryhub/a/kept")["Body"].read() == b"stored"
    assert s3.head_object(Bucket="files", Key=f"memoryhub/ledger/{entry['id']}.json")

    (on_disk.home / "files/later").touch()
    assert on_s3.run("backup", tmp_path / "second").stderr == ""
    assert on_disk.run("restore", tmp_path / "second", "--force").stderr == ""
    files = [path for path in (on_disk.home / "files").rglob("*") if path.is_file()]
    assert [path.read_text() for path in files] == ["stored"]
