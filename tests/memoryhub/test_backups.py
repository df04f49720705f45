import json
import shutil
from uuid import uuid4

import boto3
import psycopg
import pytest
from moto.server import ThreadedMotoServer

from tests.support.scan import tables_holding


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
    with psycopg.connect(copy.database_url) as session:
        assert session.execute("SELECT count(*) FROM conversations_message").fetchone() == (2,)


def test_erasures_and_revocations_outlive_a_backup(installation, tmp_path):
    old, new, backup = installation(), installation(), tmp_path / "backup.tar.gz"
    old.start()
    api = old.new_workspace().api
    api.post("/agents", json={"slug": "support", "name": "Support"})
    key = api.post("/agents/support/keys", json={"name": "Leaked"}).json()
    for user, text in [("gone", "Zq7user"), ("ada", "Keeps bees"), ("ada", "Owns a Zq7boat")]:
        note = api.post("/agents/support/notes", json={"user": user, "text": text}).json()
    old.run("backup", backup)
    api.post("/agents/support/forget", json={"user": "gone"})
    api.delete(f"/agents/support/notes/{note['id']}")
    api.delete(f"/keys/{key['id']}")
    old.stop()

    assert "Applied 3 later entries" in old.run("restore", backup, "--force").stdout
    assert "copy that one's `ledger` folder" in new.run("restore", backup).stdout
    shutil.copytree(old.home / "ledger", new.home / "ledger", dirs_exist_ok=True)
    new.start()

    assert new.client(key["key"]).get("/agents/support/notes?user=ada").status_code == 401
    with psycopg.connect(new.database_url) as session:
        assert tables_holding("Zq7", session) == set()
        assert tables_holding("Keeps bees", session)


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
