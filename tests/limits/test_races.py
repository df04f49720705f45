"""Unrelated kinds of write and erasure run at once, and none deadlocks or fails."""

import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from apps.jobs import services as jobs
from apps.jobs.models import Job
from tests.conftest import Api

A = "/agents/helper"
ROUNDS = int(os.environ.get("RACE_ROUNDS", "40"))
PEOPLE = [
    {"user": "ada"},
    {"user": "bo"},
    {"user": "acme", "channel": "web"},
    {"user": "guest", "channel": "widget", "subscriber": "acme"},
]
FIELDS = [{"name": "city", "type": "text"}]


def first(api, path, **query):
    return next((row["id"] for row in api.get(path, **query).json().get("results", [])), "none")


def operations(api, who, chance):
    city = chance.choice(["Oslo", "Lima", "Pune"])
    turn = [
        {"role": "user", "content": f"I live in {city}."},
        {"role": "user", "content": "Hello.", "user": chance.choice(PEOPLE)},
    ]

    def tool(name, **arguments):
        body = {**who, "thread": "t", "arguments": arguments}
        return api.send(
            "POST", f"{A}/tools/{name}", body, {"Idempotency-Key": str(chance.random())}
        )

    def upload(route, content, **fields):
        file = SimpleUploadedFile("a.txt", content)
        return api.client.post(f"/api/v1{A}/{route}", {"file": file, **fields})

    return {
        "turn": lambda: api.post(f"{A}/messages", thread="t", messages=turn, **who),
        "note": lambda: tool("record_agent_user_memory", text=f"Likes {city}", key="likes"),
        "value": lambda: api.patch(f"{A}/profile", values={"city": city}, **who),
        "entry": lambda: tool("publish_team_memory", key="plan", content=city),
        "attach": lambda: upload("attachments", city.encode(), thread="t", **who),
        "import": lambda: upload("import", api.get(f"{A}/export", **who).getvalue()),
        "context": lambda: api.post(f"{A}/context", query=city, thread="t", **who),
        "pause": lambda: api.post(f"{A}/{chance.choice(['pause', 'resume', 'resume'])}", **who),
        "link": lambda: api.post(f"{A}/links", **who),
        "key": lambda: api.post(f"{A}/keys", name="pinned", **who),
        "curate": lambda: api.post(f"{A}/curate", **who),
        "settings": lambda: api.patch(A, name=city),
        "schema": lambda: api.put(
            f"{A}/schema", fields=[*FIELDS, {"name": city.lower(), "type": "text"}], confirm=True
        ),
        "forget": lambda: api.post(f"{A}/forget", **who),
        "forget note": lambda: api.delete(f"{A}/notes/{first(api, f'{A}/notes', **who)}"),
        "forget field": lambda: api.delete(f"{A}/profile/fields/city", **who),
        "forget thread": lambda: api.delete(f"{A}/threads/{first(api, f'{A}/threads', **who)}"),
        "forget subscriber": lambda: api.delete(
            f"{A}/subscribers/{first(api, f'{A}/subscribers')}"
        ),
    }


@pytest.mark.django_db(transaction=True)
def test_concurrent_requests_and_jobs_all_get_an_answer(api, agent, settings, tmp_path):
    settings.MEDIA_ROOT, settings.EMBEDDING_MODEL = tmp_path, "off"
    api.put(f"{A}/schema", fields=FIELDS)
    api.post("/teams", slug="crew", members=[{"agent": "helper", "can_write": True}])

    def act(seed):
        chance, own, failed = random.Random(seed), Api(api.key), Counter()
        own.client.raise_request_exception = False
        try:
            for _ in range(ROUNDS):
                possible = operations(own, chance.choice(PEOPLE), chance)
                name = chance.choice(list(possible))
                if possible[name]().status_code >= 500:
                    failed[name] += 1
                for job in Job.objects.filter(status="queued", kind__startswith="learning")[:1]:
                    jobs.run(job.id)
        finally:
            connection.close()
        return failed

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(act, range(6)), Counter()) == Counter()
    assert not Job.objects.filter(status=Job.Status.FAILED).exists()
