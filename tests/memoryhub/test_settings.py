import os
import re
import subprocess
import sys

import pytest

from memoryhub import environment, home
from memoryhub.errors import StartupError
from tests.support.server import ROOT


def test_every_setting_is_documented_once():
    page = (ROOT / "docs/settings.md").read_text()
    assert sorted(re.findall(r"^\| `(\w+)`", page, re.M)) == sorted(environment.known_names)


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda name: environment.boolean(name, False), "maybe"),
        (lambda name: environment.integer(name, 1), "1.5"),
        (lambda name: environment.integer(name, 1), "0"),
        (lambda name: environment.choice(name, "a", ["a"]), "b"),
        (environment.networks, "10.0.0.0/8,proxy"),
        (environment.url, "localhost:11434"),
        (environment.url, "http://user:hunter2@host:port"),
        (environment.origin, "https://example.com/memory"),
        (environment.postgres_url, "mysql://user:hunter2@host/name"),
        (environment.postgres_url, "postgresql://user:hunter2@host"),
        (environment.postgres_url, "postgresql://user:hunter2@host/name?sslmod=require"),
    ],
)
def test_a_malformed_value_is_named_but_not_repeated(monkeypatch, read, value):
    monkeypatch.setenv("MEMORYHUB_DEBUG", value)
    with pytest.raises(StartupError, match=r"^MEMORYHUB_DEBUG must be ") as error:
        read("DEBUG")
    assert "hunter2" not in str(error.value)


def test_a_new_data_folder_and_its_key_are_private_and_the_key_lasts(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMORYHUB_HOME", str(tmp_path / "new"))
    folder = home.data_folder()
    key = home.stored_secret_key(folder)

    assert len(key) >= 50
    assert home.stored_secret_key(folder) == key
    assert folder.stat().st_mode & 0o077 == (folder / "secret_key").stat().st_mode & 0o077 == 0


def test_deployment_checks_are_clean_behind_https():
    result = subprocess.run(
        [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"],
        cwd=ROOT,
        env=os.environ | {"MEMORYHUB_PUBLIC_URL": "https://memory.example.com"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
