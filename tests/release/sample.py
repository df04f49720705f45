"""A fictional workspace with a row in every store, and what to ask about it."""

from urllib.parse import urlencode

from django.core.files.base import ContentFile
from django.test import Client

from apps.conversations import unrecorded
from apps.core.tokens import digest_of
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.learning.services.usage import record_tokens
from tests.conftest import Api
from tests.release.reading import AGENT
from tests.release.releases import KEY
from tests.support.world import PEOPLE, World
from tests.transfer.exports import download, upload

LINKED = {"user": "bo@example.com", "channel": "email"}
BY_PHONE = {"user": "+1 202 555 0142", "channel": "whatsapp"}
SITE = "https://shop.example.com"
HANDBOOK = "# Handbook (fictional)\n\n## Refunds\n\nRefunds take ten days, in Zürich and 東京.\n"
SHARED_ROUTES = """
    /audit?limit=12 /workspace /members /invitations /keys /receipts /project-context /token-usage
    /agents /teams /teams/crew/members /teams/crew/entries /teams/runs/entries
    /jobs/{knowledge_job_id} /webhooks /webhooks/{webhook_id}/deliveries
    {a}/identities?{linked} {a}/notes?{linked}
    {a}/keys {a}/users {a}/subscribers {a}/schema {a}/catalog {a}/public {a}/contacts
    {a}/documents {a}/documents/{knowledge_id}/passages {a}/documents/{knowledge_id}/file
""".split()
PERSONAL_ROUTES = """
    {a}/notes?status=all&{who} {a}/notes/{note_id} {a}/profile?{who} {a}/profile/history?{who}
    {a}/threads?{who} {a}/threads/{thread_id}/messages {a}/contradictions?{who} {a}/reviews?{who}
    {a}/curations?{who} {a}/attachments?{who} {a}/documents/{document_id}/file?{who}
    {a}/forget/requests?{who}
""".split()
QUESTIONS = [
    PEOPLE["direct"] | {"query": "keeps bees", "kinds": ["note"]},
    PEOPLE["direct"] | {"query": "deeds zqdirect", "kinds": ["passage"]},
    PEOPLE["direct"] | {"query": "zqdirect", "kinds": ["profile"]},
    PEOPLE["subscriber"] | {"query": "hello", "kinds": ["message"]},
    {"user": "Ada <ADA@example.com>", "channel": "email", "query": "Lisbon", "kinds": ["note"]},
    BY_PHONE | {"query": "rows on Sundays", "kinds": ["note"]},
    {"query": "how long do refunds take?", "kinds": ["passage"]},
    {"query": "zqfleet", "kinds": ["entry"]},
    {"query": "zqproject", "kinds": ["project"]},
]


class Sample(World):
    def __init__(self):
        super().__init__()
        self.workspace.keys.filter(agent=None).update(prefix=KEY[:9], digest=digest_of(KEY))
        self.api = api = Api(KEY)
        ada = {"user": "ada@example.com", "channel": "email"}
        said = [{"role": "user", "content": "I live in Lisbon."}]
        answers = [
            api.patch("/workspace", name="Acme (fictional)"),
            api.patch(AGENT, retention_days=None),
            api.patch(f"{AGENT}/public", plain_widget_enabled=True, allowed_origins=[SITE]),
            api.post("/invitations", email="invited@example.com", role="viewer"),
            api.post(f"{AGENT}/messages", **ada, thread="moving", messages=said),
            api.post(f"{AGENT}/notes", **LINKED, text="Rows on Sundays", pinned=True),
            api.post(f"{AGENT}/notes", **BY_PHONE, text="Collects stamps"),
            api.post(f"{AGENT}/identities", **LINKED, also=BY_PHONE),
            api.delete(f"/members/{self.ids['member_id']}"),
            api.post(f"{AGENT}/pause", **PEOPLE["neighbour"]),
            api.client.post(
                f"/api/v1{AGENT}/documents", {"file": ContentFile(HANDBOOK.encode(), "handbook.md")}
            ),
        ]
        refusals = [each.content for each in answers if each.status_code >= 400]
        assert not refusals, refusals
        unrecorded.skip_turn(self.people["neighbour"].who, thread="leaving")
        record_tokens(self.workspace, 100)
        self.widget = self._visit()
        for job in Job.objects.filter(status=Job.Status.QUEUED).order_by("id"):
            jobs.run(job.id)
        self.waiting_job = self._upload()

    def paths(self):
        person = self.people["direct"]
        names = {**self.ids, **person.ids, "a": AGENT, "who": urlencode(person.named)}
        names["linked"] = urlencode(BY_PHONE)
        return [route.format(**names) for route in SHARED_ROUTES + PERSONAL_ROUTES]

    def _upload(self):
        """An import that has not begun when the backup is taken."""
        file = download(self.api, f"{AGENT}/export", **LINKED)
        return upload(self.api, f"{AGENT}/import", file, **LINKED, background=True).json()["job"]

    def _visit(self):
        """What a browser holds after a chat in the plain widget."""
        browser, door = Client(headers={"origin": SITE}), f"/chat/{self.agent.id}/plain"
        token = browser.post(f"{door}/open", {}, "application/json").json()["token"]
        turn = {"token": token, "text": "My name is Kim. I live in Porto."}
        memory = browser.post(f"{door}/say", turn, "application/json").json()["memory"]
        return {"door": door, "site": SITE, "kept": {"token": token, "memory": memory}}
