from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from apps.dashboard.models import PersonalLink
from apps.memories.models import Note
from apps.privacy.models import Receipt
from apps.schemas.models import FieldValue
from apps.workspaces.models import Subject
from apps.workspaces.services import create_subscriber
from tests.conftest import PASSWORD
from tests.support.scan import tables_holding


@pytest.fixture
def link(api, ada_note):
    return api.post("/agents/helper/links", user="ada").json()["url"]


def later(**time):
    return time_machine.travel(timezone.now() + timedelta(**time))


def test_a_preview_does_not_use_a_link_up_and_opening_it_does(link):
    assert Client().head(link).status_code == 200
    preview = Client().get(link)
    assert preview.status_code == 200
    assert "Pixel" not in preview.text

    assert "Has a Pixel 8" in Client().post(link, follow=True).text
    assert Client().post(link).status_code == 410
    assert Client().get(link).status_code == 410


def test_a_link_and_a_visit_both_end(link, visit):
    client = visit()
    with later(minutes=16):
        assert Client().post(link).status_code == 410
        assert "Pixel" in client.get("/me").text
    with later(minutes=61):
        assert "Pixel" not in client.get("/me").text


def test_a_token_is_stored_nowhere(api, agent):
    headers = {"Idempotency-Key": "once"}
    made = api.send("POST", "/agents/helper/links", {"user": "ada"}, headers).json()
    assert not tables_holding(made["url"].rpartition("/")[2])


def test_links_and_visits_go_with_the_user(api, link, visit, write):
    client = visit()
    api.post("/agents/helper/forget", user="ada")
    write("Starts afresh")

    assert not PersonalLink.objects.exists()
    assert Client().post(link).status_code == 410
    assert "afresh" not in client.get("/me").text


def test_only_a_key_that_may_change_a_user_makes_their_link(key_api):
    assert key_api(read_only=True).post("/agents/helper/links", user="ada").status_code == 403
    assert key_api().post("/agents/helper/links", user="sub", channel="web").status_code == 404
    assert key_api().post("/agents/helper/links").status_code == 400


def test_a_link_leads_to_a_memory_and_nowhere_else(api, ada_note):
    def make(memory):
        return api.post("/agents/helper/links", user="ada", memory=memory)

    page, message = f"/memory/{ada_note.id}", f"/memory/message/{uuid4()}"
    for given, path in [
        (str(ada_note.id), page),
        (f"https://example.com{page}", page),
        (message, message),
    ]:
        assert Client().post(make(given).json()["url"])["Location"] == path
    assert make("https://example.com/elsewhere").status_code == 400


def test_a_citation_link_carries_no_authority(visit, ada_note):
    page = f"/memory/{ada_note.id}"
    assert Client().get(page)["Location"] == f"/login?next={page}"
    assert visit("bob").get(page).status_code == 404
    assert "Has a Pixel 8" in visit().get(page).text


def test_a_visit_reaches_no_one_else_and_no_members_page(visit, write, ada_page, system):
    client, bobs = visit(), write("Likes tea", "bob")
    statement = system.workspace.project_context.create(text="Prices are in euros")

    assert client.post(f"/me/notes/{bobs.id}/forget").status_code == 404
    assert client.get(ada_page)["Location"].startswith("/login")
    assert "euros" not in client.get(f"/memory/project/{statement.id}").text


def test_a_viewer_who_opens_their_own_link_can_follow_their_citations(visit, browse, ada_note):
    client = visit(client=browse("viewer"))
    assert "Has a Pixel 8" in client.get(f"/memory/{ada_note.id}").text


def test_the_next_person_to_log_in_does_not_inherit_a_visit(visit, member, ada_note):
    client = visit()
    client.force_login(member("viewer").login)
    assert "Pixel" not in client.get("/me").text


def test_logging_out_ends_a_visit(visit, ada_note):
    assert "Pixel" not in visit().post("/me/leave", follow=True).text


def test_private_fields_show_on_request_and_are_not_theirs_to_edit(visit, ada_profile):
    client = visit()
    public = client.get("/me/profile").text.lower()
    assert "addie" in public
    assert "impatient" not in public
    assert "temper" not in public
    assert "Impatient" in client.get("/me/profile?private").text

    assert client.post("/me/profile/edit?field=temper", {"value": "Calm"}).status_code == 404
    client.post("/me/profile/edit?field=nickname", {"value": "Ada"})
    nickname = FieldValue.objects.get(name="nickname")
    assert (nickname.value, nickname.set_by_user) == ("Ada", True)


def test_their_thread_leaves_out_the_operators_prompt_and_tools(visit, say):
    hidden = [{"role": role, "content": "Margin is 40%"} for role in ("system", "tool")]
    thread = say(*hidden, "What does it cost?")["thread_id"]

    html = visit().get(f"/me/threads/{thread}").text

    assert "What does it cost?" in html
    assert "Margin" not in html


def test_forgetting_everything_ends_the_visit_with_a_receipt(visit, ada_note):
    after = visit().post("/me/forget", follow=True).text

    assert str(Receipt.objects.get().id) in after
    assert not Subject.objects.exists()


def test_a_subscriber_lands_on_their_page_even_before_saying_anything(system, agent, write):
    create_subscriber(system, agent, external_id="sub", email="sub@example.com", password=PASSWORD)
    client = Client()

    credentials = {"username": "sub@example.com", "password": PASSWORD}
    landed = client.post("/login", credentials, follow=True)
    assert landed.request["PATH_INFO"] == "/me"
    for tab in ("profile", "threads", "attachments", "export", "forget"):
        assert client.get(f"/me/{tab}").status_code == 200
    assert not Subject.objects.exists()

    note = write("Likes tea", "sub", "web")
    write("A visitor's secret", "visitor", "widget", "sub")
    assert "secret" not in client.get("/me").text
    client.post(f"/me/notes/{note.id}/retire")
    assert Note.objects.get(id=note.id).status == "retired"
