import json
import logging

import pytest
from celery import shared_task
from django.db import DataError, connection
from django.http import HttpResponse
from django.urls import path

from memoryhub.logs import Formatter

# Built at run time, since a traceback shows source lines.
PRIVATE = "-".join(["private", "words"])


def failing_view(request, key):
    raise ValueError(key)


urlpatterns = [
    path("fails/<key>", failing_view),
    path("works/<key>", lambda request, key: HttpResponse()),
]


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(Formatter(as_json=True))
    return caplog


@pytest.mark.urls(__name__)
def test_a_request_is_logged_by_route_with_its_id(client, log):
    response = client.get(f"/works/{PRIVATE}?user={PRIVATE}")

    entry = json.loads(log.text)
    assert (entry["route"], entry["status"]) == ("/works/<key>", 200)
    assert entry["request_id"] == response["X-Request-ID"]
    assert PRIVATE not in log.text


@pytest.mark.django_db
@pytest.mark.urls(__name__)
def test_failed_requests_are_logged_without_path_or_message(client, log):
    client.raise_request_exception = False
    assert client.get(f"/fails/{PRIVATE}").status_code == 500
    assert client.get(f"/{PRIVATE}").status_code == 404
    assert client.get("/works/1", headers={"Host": PRIVATE}).status_code == 400

    assert "failing_view" in log.text
    assert "ValueError" in log.text
    assert PRIVATE not in log.text


def test_a_database_error_is_logged_by_its_code(db, log):
    with pytest.raises(DataError) as caught, connection.cursor() as cursor:
        cursor.execute("SELECT %s::int", [PRIVATE])
    logging.getLogger("apps").error("Failed: %r", caught.value, exc_info=caught.value)

    assert "SQLSTATE 22P02" in log.text
    assert PRIVATE not in log.text


def test_a_failed_task_is_logged_without_its_message(log):
    @shared_task(name="tests.fails")
    def fails():
        raise KeyError(PRIVATE)

    fails.apply()

    assert "tests.fails" in log.text
    assert "KeyError" in log.text
    assert PRIVATE not in log.text
