import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from apps.audit.models import Entry
from apps.workspaces import services
from apps.workspaces.callers import Caller
from apps.workspaces.models import Login, Workspace
from apps.workspaces.services.passwords import _Tokens
from tests.conftest import PASSWORD
from tests.support.scan import tables_holding

NEW = {"new_password1": "a brand new phrase", "new_password2": "a brand new phrase"}


def invite(api, email="new@example.com", role="owner"):
    return api.post("/invitations", email=email, role=role).json()["url"]


def later(**delay):
    return time_machine.travel(timezone.now() + timedelta(**delay))


def test_a_new_login_accepts_once(api, client, workspace):
    link = invite(api, "New@Example.com")
    assert not tables_holding(link.rpartition("/")[2])
    assert client.post(link, dict.fromkeys(NEW, "short")).context["form"].errors
    assert client.post(link, NEW)["Location"] == "/"
    joined = workspace.members.get(login__email="new@example.com")
    assert (joined.role, client.session["_auth_user_id"]) == ("owner", str(joined.login_id))
    assert Client().post(link, NEW).status_code == 410
    assert Entry.objects.filter(event="invitation.accept", actor_id=joined.id).exists()
    assert api.post("/invitations", email="new@example.com", role="admin").status_code == 409


def test_a_login_that_exists_must_log_in_to_accept(api, client, workspace, member, outsider):
    link = invite(api, "outsider@example.com", "viewer")
    client.force_login(member("admin").login)
    assert "Log in to accept" in client.post(link, NEW).text
    assert workspace.members.count() == 1
    assert client.login(username="outsider@example.com", password=PASSWORD)
    client.post(link)
    assert workspace.members.get(login__email="outsider@example.com").role == "viewer"
    assert client.session["workspace"] == str(workspace.id)


def test_an_invitation_expires_is_replaced_and_is_withdrawn(api, client):
    first, second = invite(api), invite(api)
    assert (client.get(first).status_code, client.get(second).status_code) == (410, 200)
    with later(days=8):
        assert client.get(second).status_code == 410
    (listed,) = api.get("/invitations").json()["results"]
    assert "url" not in listed
    assert api.delete(f"/invitations/{listed['id']}").status_code == 204
    assert client.get(second).status_code == 410


def test_the_last_admin_stays(api, member):
    admin, owner = f"/members/{member('admin').id}", f"/members/{member('owner').id}"
    assert api.patch(admin, role="owner").json()["code"] == "last_admin"
    assert api.delete(admin).json()["code"] == "last_admin"
    assert api.patch(owner, role="admin").json()["role"] == "admin"
    assert api.delete(admin).status_code == 204
    assert tables_holding("admin@example.com") == {"workspaces_formermember"}


def test_links_lapse_when_the_admin_who_made_them_goes(api, client, system, member):
    leaver = services.change_role(system, member("owner"), "admin")
    caller = Caller.for_member(leaver)
    _, invitation = services.invite(caller, email="again@example.com", role="admin")
    reset = services.make_reset_link(caller, member("admin")).path
    api.delete(f"/members/{leaver.id}")
    assert client.get(invitation).status_code == client.get(reset).status_code == 410


def test_only_this_workspaces_admins_manage_members(member, key_api, outsider):
    address = f"/members/{member('owner').id}"
    assert key_api().get("/members").status_code == 403
    assert key_api(agent=None, read_only=True).post(f"{address}/reset-link").status_code == 403
    assert outsider.post(f"{address}/reset-link").status_code == 404
    assert outsider.patch(address, role="admin").status_code == 404


def test_a_reset_link_works_once_and_ends_other_sessions(api, client, member):
    owner, elsewhere = member("owner"), Client()
    elsewhere.force_login(owner.login)
    link = api.post(f"/members/{owner.id}/reset-link").json()["url"]
    with later(hours=25):
        assert client.get(link).status_code == 410
    assert client.post(link, NEW)["Location"] == "/"
    assert Login.objects.get(id=owner.login_id).check_password(NEW["new_password1"])
    assert Client().post(link, NEW).status_code == 410
    assert elsewhere.get("/password").status_code == 302


def test_the_secret_key_and_the_database_make_no_reset_link(api, client, member):
    owner = member("owner")
    first, second = (api.post(f"/members/{owner.id}/reset-link").json()["url"] for _ in range(2))
    login = Login.objects.get(id=owner.login_id)
    signed = _Tokens().make_token(login)
    for token in (signed, f"{signed}.{login.reset_digest}", login.reset_digest):
        assert client.get(f"/password/reset/{login.id}/{token}").status_code == 410
    assert (client.get(first).status_code, client.get(second).status_code) == (410, 200)


@pytest.mark.parametrize("joins_as", ["member", "subscriber"])
def test_no_admin_resets_a_login_that_another_workspace_has(
    api, client, member, outsider, joins_as
):
    owner, other = member("owner"), Workspace.objects.get(name="Other")
    made_before = api.post(f"/members/{owner.id}/reset-link").json()["url"]
    if joins_as == "member":
        other.members.create(login=owner.login, role="viewer")
    else:
        other.agents.get().subscribers.create(external_id="s", login=owner.login)
    assert api.post(f"/members/{owner.id}/reset-link").json()["code"] == "shared_login"
    assert client.get(made_before).status_code == 410


def test_a_subscriber_gets_a_reset_link_if_they_have_a_login(api, client, system, agent):
    def ask(**details):
        subscriber = services.create_subscriber(
            system, agent, external_id=f"s{len(details)}", **details
        )
        return api.post(f"/agents/helper/subscribers/{subscriber.id}/reset-link").json()

    assert ask()["code"] == "no_login"
    assert "s@example.com" in client.get(ask(email="s@example.com", password=PASSWORD)["url"]).text


def test_a_link_is_mailed_only_when_mail_is_set_up(
    client, settings, workspace, mailoutbox, run_jobs
):
    assert "Ask an admin" in client.post("/password/forgot", {"email": "admin@example.com"}).text
    settings.SMTP_URL, settings.PUBLIC_URL = "smtp://mail.example.com", "http://testserver"
    for email in ("nobody@example.com", "Admin@example.com"):
        assert client.post("/password/forgot", {"email": email})["Location"] == "/login"
    run_jobs()
    (mail,) = mailoutbox
    assert mail.to == ["admin@example.com"]
    assert client.post(re.search(r"http://\S+", mail.body)[0], NEW)["Location"] == "/"


def test_a_password_is_changed_with_the_old_one(client, member):
    client.force_login(member("viewer").login)
    assert client.post("/password", {"old_password": "wrong", **NEW}).context["form"].errors
    assert client.post("/password", {"old_password": PASSWORD, **NEW})["Location"] == "/"
    assert client.get("/password").status_code == 200
    assert Client().login(username="viewer@example.com", password=NEW["new_password1"])
    assert Entry.objects.filter(event="login.change_password").count() == 1
