"""Places outside the database that would keep what they should not."""

import boto3
import pytest
from django.core.files.base import ContentFile
from moto import mock_aws

from memoryhub.cli import welcome
from memoryhub.s3 import Storage


@pytest.mark.parametrize("is_versioned", [True, False])
def test_a_deleted_file_leaves_no_version_in_the_bucket(is_versioned):
    with mock_aws():
        bucket = boto3.resource("s3", region_name="us-east-1").create_bucket(Bucket="files")
        if is_versioned:
            bucket.Versioning().enable()
        storage = Storage(bucket_name="files", location="memoryhub")
        for name in ("a", "a", "ab"):
            storage.save(name, ContentFile(b"private"))
        storage.delete("a")
        assert [version.object_key for version in bucket.object_versions.all()] == ["memoryhub/ab"]


def test_the_first_login_stays_out_of_the_journal(settings, tmp_path, monkeypatch):
    settings.DATA_DIR, login = tmp_path, welcome.FirstLogin("zqpassword", "mh_zqkey")
    with (tmp_path / "journal").open("w") as journal:
        monkeypatch.setattr("sys.stdout", journal)
        stream = (tmp_path / "journal").stat()
        monkeypatch.setenv("JOURNAL_STREAM", f"{stream.st_dev}:{stream.st_ino}")
        assert "zq" not in welcome.banner("127.0.0.1", 8000, login)
    saved = tmp_path / "first-login.txt"
    assert "zqpassword" in saved.read_text()
    assert saved.stat().st_mode & 0o077 == 0
