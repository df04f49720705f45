import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.memories.models import Note
from apps.transfer import tasks
from apps.transfer.models import Upload
from apps.transfer.services import expiry
from tests.support.scan import tables_holding

MEMORIES = [
    {"memory": "I am allergic to peanuts."},
    {"memory": "Takes café au lait", "categories": ["user_preferences"]},
    {"memory": "Has a trial plan", "expiration_date": "2020-01-01"},
    {"memory": "Has a rail pass", "expiration_date": "2999-01-01"},
]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_kinds_and_expiry_come_along(api, agent, encoding, monkeypatch):
    file = SimpleUploadedFile("m.json", json.dumps(MEMORIES, ensure_ascii=False).encode(encoding))
    answer = api.client.post("/api/v1/agents/helper/import", {"file": file, "user": "ada"}).json()

    def active():
        return dict(Note.objects.filter(status="active").values_list("text", "kind"))

    assert (answer["added"], answer["skipped"]) == ({"notes": 3}, {"notes": 1})
    tasks.retire_expired()
    assert "Has a rail pass" in active()
    monkeypatch.setattr(expiry, "_today", lambda: "2999-01-02")
    tasks.retire_expired()
    assert active() == {
        "I am allergic to peanuts.": "preference",
        "Takes café au lait": "preference",
    }


def test_in_the_background_the_job_has_the_counts_or_the_refusal(api, agent, run_jobs):
    def job_for(memories):
        file = SimpleUploadedFile("mem0.json", json.dumps(memories).encode())
        form = {"file": file, "user": "ada", "background": "true"}
        accepted = api.client.post("/api/v1/agents/helper/import", form)
        assert accepted.status_code == 202
        run_jobs()
        return api.get(f"/jobs/{accepted.json()['job']}").json()

    refused = job_for([{"memory": "Lives in Zanzibar"}, {"memory": 7}])
    assert (refused["status"], refused["error"][:9]) == ("failed", "Memory 2:")
    assert not tables_holding("Zanzibar")
    assert job_for([{"memory": "Keeps bees"}])["result"]["added"] == {"notes": 1}
    assert not Upload.objects.exists()
