"""Against a real server, with its worker."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from tests.knowledge import samples

MIB = 2**20


def archive_bomb():
    buffer = BytesIO()
    with (
        ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as member,
    ):
        for _ in range(501):
            member.write(bytes(MIB))
    return buffer.getvalue()


def test_bad_files_end_with_a_reason_and_the_worker_lives_on(server):
    api = server.new_workspace().api
    api.post("/agents", json={"slug": "support", "name": "Support"})

    def send(content):
        return api.post("/agents/support/documents", files={"file": ("Zebra.pdf", content)})

    def outcome(content):
        sent = send(content).json()
        api.get(f"/jobs/{sent['job']}", params={"wait": 60})
        shown = api.get(f"/agents/support/documents/{sent['id']}").json()
        return shown["reason"] or shown["status"]

    assert outcome(archive_bomb()) == "too_large"
    assert outcome(samples.pdf("Zebra crossing")[:200]) == "damaged"
    assert outcome(b"") == "empty"
    refusal = send(bytes(51 * MIB))
    assert refusal.status_code == 413
    assert "50 MiB" in refusal.json()["detail"]
    assert outcome(samples.pdf("Zebra crossing")) == "ready"
    assert "Zebra" not in server.log
