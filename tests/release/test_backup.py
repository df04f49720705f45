"""A release's backup, restored into an empty database and migrated by today's code."""

from contextlib import contextmanager
from datetime import datetime

import pytest
import time_machine
from django.conf import global_settings
from django.contrib.auth import authenticate
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.test import override_settings
from django.utils import timezone

from apps.privacy.services import credentials
from memoryhub import backups, database
from tests.conftest import Api
from tests.release import reading
from tests.release.reading import AGENT
from tests.release.releases import KEY, SECRET_KEY, Release
from tests.support.scan import tables_holding
from tests.support.world import PASSWORD, PEOPLE
from tests.transfer.exports import download, lines_of

pytestmark = pytest.mark.usefixtures("restored", "db")


@contextmanager
def empty_database():
    def use(name):
        database.disconnect()
        connection.settings_dict["NAME"] = name
        ContentType.objects.clear_cache()

    usual = connection.settings_dict["NAME"]
    with database.connect() as server:
        server.execute("CREATE DATABASE restored")
        use("restored")
        try:
            yield
        finally:
            use(usual)
            server.execute("DROP DATABASE restored WITH (FORCE)")


@pytest.fixture(scope="module")
def restored(release, django_db_setup, django_db_blocker, tmp_path_factory):
    """The clock is set back to the day of the backup, so that nothing in it has expired."""
    home = tmp_path_factory.mktemp("restored")
    with (
        override_settings(
            DATA_DIR=home, MEDIA_ROOT=home / "files", SECRET_KEY=SECRET_KEY, EMBEDDING_MODEL="off"
        ),
        django_db_blocker.unblock(),
        empty_database(),
        time_machine.travel(datetime.fromisoformat(release.observed["at"])),
    ):
        backups.restore(release.backup, overwrite=False)
        yield


@pytest.fixture
def api():
    return Api(KEY)


def test_every_store_has_all_its_rows(release, api):
    rows, export = release.observed["rows"], release.export.read_bytes()

    credentials.end_those_restored(before=timezone.now())

    assert reading.as_known_to(rows, reading.row_counts()) == rows
    today = download(api, "/workspace/export")
    assert reading.export_as_known_to(export, today) == lines_of(export)


def test_the_api_gives_the_same_answers_and_files(release, api):
    for path, answer in release.observed["answers"].items():
        assert reading.as_known_to(answer, reading.read(api, path)) == answer, path


@pytest.mark.parametrize("release", [Release("0.1.0")], indirect=True, ids=["0.1.0"])
def test_documents_behind_an_open_door_stay_public_and_statements_do_not(api):
    assert {each["public"] for each in api.get(f"{AGENT}/documents").json()["results"]} == {True}
    assert {each["public"] for each in api.get("/project-context").json()["results"]} == {False}


def test_the_stored_index_finds_what_it_found(release, api):
    for search in release.observed["searches"]:
        assert reading.finds(api, search)


@pytest.mark.parametrize("email", ["admin@example.com", "subscriber@example.com"])
def test_passwords_still_log_in(email, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS  # other tests use a quick one

    assert authenticate(username=email, password=PASSWORD).email == email


def test_a_browser_keeps_its_widget_memory(release, api, client):
    widget = release.observed["widget"]

    opened = client.post(
        f"{widget['door']}/open", widget["kept"], "application/json", HTTP_ORIGIN=widget["site"]
    )
    carried = api.post(f"{AGENT}/exchange", memory=widget["kept"]["memory"], query="Porto")

    assert "Porto" in opened.text
    assert "Porto" in carried.json()["context"]["text"]


def test_jobs_that_were_waiting_get_done(release, api, run_jobs):
    if not (waiting := release.observed.get("waiting_jobs")):
        pytest.skip("No job was waiting in this release's backup.")

    run_jobs()

    assert {api.get(f"/jobs/{job}").json()["status"] for job in waiting} == {"done"}


def test_old_users_go_on_learning_pausing_and_being_forgotten(api, run_jobs):
    ada = {"user": "ada@example.com", "channel": "email"}
    moved = [{"role": "user", "content": "I moved to Oslo."}]

    api.post(f"{AGENT}/messages", **ada, thread="moving", messages=moved)
    run_jobs()
    superseded = api.get(f"{AGENT}/notes", **ada, status="superseded").json()["results"]
    assert ["Lisbon" in note["text"] for note in superseded] == [True]
    assert api.post(f"{AGENT}/notes", **PEOPLE["neighbour"], text="New").json()["code"] == "paused"
    assert tables_holding("zqdirect")
    api.post(f"{AGENT}/forget", **PEOPLE["direct"])
    assert tables_holding("zqdirect") == set()
