"""Tabs share a session. What one still shows must not act on what another has switched to."""

import re

from apps.workspaces.models import Agent, Member, Pause, Workspace


def shown_to(page):
    return re.search(r'"X-Shown-To": "([^"]+)"', page.text)[1]


def test_a_form_does_not_reach_an_agent_of_the_same_slug_elsewhere(owner, member, agent, outsider):
    other = Workspace.objects.get(name="Other")
    Member.objects.create(workspace=other, login=member("owner").login, role="owner")
    page = owner.get("/agents/helper/memory")
    mark = re.search(r'name="shown_to" value="([^"]+)"', page.text)[1]
    form = {"name": "Renamed", "review_idle_minutes": 180, "undo_hours": 72, "shown_to": mark}

    owner.post("/workspace", {"workspace": other.id})
    assert owner.post("/agents/helper/memory", form).status_code == 409
    dialog = owner.get("/agents/helper/memory/delete", headers={"X-Shown-To": shown_to(page)})
    assert dialog.status_code == 409

    owner.post("/workspace", {"workspace": agent.workspace_id})
    owner.post("/agents/helper/memory", form)
    assert Agent.objects.get(name="Renamed") == agent


def test_one_users_page_does_not_act_for_the_next(visit):
    browser = visit("ada")
    of_ada = shown_to(browser.get("/me"))
    of_bob = shown_to(visit("bob", browser).get("/me"))

    assert browser.post("/me/pause", headers={"X-Shown-To": of_ada}).status_code == 409
    assert not Pause.objects.exists()
    browser.post("/me/pause", headers={"X-Shown-To": of_bob})
    assert Pause.objects.exists()
