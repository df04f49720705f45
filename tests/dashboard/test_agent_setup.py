from datetime import timedelta

from django.utils import timezone

from apps.memories.models import Note
from apps.schemas.selectors import profile_of, schema_of
from apps.workspaces.models import Agent
from tests.conftest import Api
from tests.support.tabs import Tab

MEMORY = "/agents/helper/memory"


def confirm(client, review):
    """Send the review dialog's form as it stands."""
    form = review.context["form"]
    return client.post(f"{MEMORY}/schema/confirm", {field.name: field.value() for field in form})


def field(**changes):
    return {"type": "text", "visibility": "public", "position": 0, "version": 1, **changes}


def test_settings_are_saved_or_refused_whole(owner, agent):
    tab = Tab(owner, MEMORY)
    settings = {"name": "Renamed", "compression": "on", "memory_enabled": False}
    assert "greater than or equal to 1" in tab.save(**settings, review_idle_minutes=0).text
    assert Agent.objects.get().name == "Helper"
    tab.save(review_idle_minutes=60)
    agent.refresh_from_db()
    assert (agent.name, agent.compression, agent.memory_enabled) == ("Renamed", True, False)
    assert (agent.retention_days, agent.auto_cleanup) == (90, True)
    assert "keeps counting" in owner.get(MEMORY).text


def test_a_shorter_retention_says_what_will_expire_and_asks_first(owner, ada_note):
    Note.objects.update(renewed_at=timezone.now() - timedelta(days=45))
    shorter = {"retention_days": 30, "auto_cleanup": "on"}
    assert "1 note" in owner.get(f"{MEMORY}/retention", shorter).text
    tab = Tab(owner, MEMORY)
    assert "1 note" in tab.save(retention_days=30, name="Renamed").text
    assert (Agent.objects.get().retention_days, Agent.objects.get().name) == (90, "Helper")
    tab.save(confirm="30 True")
    assert (Agent.objects.get().retention_days, Agent.objects.get().name) == (30, "Renamed")
    Tab(owner, MEMORY).save(retention_days="")
    assert Agent.objects.get().retention_days is None
    assert "Shorten" in Tab(owner, MEMORY).save(retention_days=180, confirm="30 True").text


def test_deleting_an_agent_takes_its_slug(owner, ada_note):
    assert "1 note" in owner.post(f"{MEMORY}/delete", {"slug": "help"}).text
    assert Note.objects.exists()
    owner.post(f"{MEMORY}/delete", {"slug": "helper"})
    assert not Agent.objects.exists()


def test_renaming_a_field_keeps_its_values(owner, system, ada, ada_profile):
    owner.post(f"{MEMORY}/schema/fields?name=nickname", field(name="alias", position=2, minimum=3))
    assert list(schema_of(ada.agent).by_name) == ["seats", "devices", "alias", "temper"]
    assert profile_of(system, ada).as_dict()["values"]["alias"] == "Addie"
    stale = owner.post(f"{MEMORY}/schema/stages", {"name": "gone", "position": 0, "version": 1})
    assert "now at version 2" in stale.text


def test_a_change_that_loses_values_asks_first(owner, system, ada, ada_profile):
    retyped = owner.post(f"{MEMORY}/schema/fields?name=temper", field(name="temper", type="number"))
    removed = owner.get(f"{MEMORY}/schema/fields/remove?name=nickname")
    assert "1 stored value will be deleted" in retyped.text
    assert "1 stored value will be deleted" in removed.text
    assert schema_of(ada.agent).version == 1
    confirm(owner, removed)
    assert profile_of(system, ada).as_dict()["values"] == {"temper": "Impatient"}
    assert confirm(owner, retyped).status_code == 409


def test_a_fields_mistakes_show_on_its_form(owner, ada_profile):
    form = owner.post(f"{MEMORY}/schema/fields", field(name="a<b")).context["form"]
    assert form.errors["name"] == ["Use letters, digits, underscores, spaces, dots and dashes."]
    assert "choices" in owner.post(f"{MEMORY}/schema/fields", field(name="a", type="choice")).text
    bounded = field(name="age", type="number", minimum="0", maximum="120", integer="on")
    owner.post(f"{MEMORY}/schema/fields", bounded)
    assert "whole number from 0 to 120" in owner.get(f"{MEMORY}/schema").text


def test_a_template_adds_to_the_schema_and_an_export_restores_it(owner, agent, ada_profile):
    exported = owner.get(f"{MEMORY}/schema/export")
    confirm(owner, owner.post(f"{MEMORY}/schema/template", {"template": "sales", "keep": "on"}))
    assert {"nickname", "budget"} <= schema_of(agent).by_name.keys()
    confirm(owner, owner.post(f"{MEMORY}/schema/import", {"json_schema": exported.text}))
    assert owner.get(f"{MEMORY}/schema/export").json() == exported.json()
    assert "valid JSON" in owner.post(f"{MEMORY}/schema/import", {"json_schema": "{"}).text


def test_drafting_says_that_it_needs_a_model(owner, agent):
    assert "needs a language model" in owner.get(f"{MEMORY}/schema/draft").text
    assert "needs a language" in owner.post(f"{MEMORY}/schema/draft", {"description": "Gym"}).text


def test_a_draft_is_shown_before_it_is_saved(owner, agent, fake_llm):
    drafted = {"name": "sport", "type": "text", "visibility": "public", "description": "Theirs"}
    fake_llm.reply({"fields": [drafted], "stages": ["new"], "goals": []})
    review = owner.post(f"{MEMORY}/schema/draft", {"description": "A gym's coach"})
    assert "sport" in review.text
    assert schema_of(agent).is_empty
    confirm(owner, review)
    assert list(schema_of(agent).by_name) == ["sport"]


def test_a_key_is_shown_once_and_works_as_chosen_until_revoked(owner, ada_note):
    chosen = {"name": "App", "reach": "one", "user": "ada", "read_only": "on", "lifetime": 7}
    made = owner.post(f"{MEMORY}/keys/new", chosen).context
    api = Api(made["secret"])
    assert made["secret"] not in owner.get(f"{MEMORY}/keys").text
    assert made["key"].expires_at < timezone.now() + timedelta(days=7)
    assert len(api.get("/agents/helper/notes").json()["results"]) == 1
    assert api.post("/agents/helper/notes", text="New").status_code == 403
    owner.post(f"{MEMORY}/keys/{made['key'].id}/revoke")
    assert api.get("/agents/helper/notes").status_code == 401


def test_a_key_is_not_made_wider_than_was_asked_or_allowed(owner, agent):
    assert (
        "may not be blank" in owner.post(f"{MEMORY}/keys/new", {"name": "a", "reach": "one"}).text
    )
    wide = {"name": "a", "reach": "everyone", "reaches_subscribers": "on"}
    assert "may not administer" in owner.post(f"{MEMORY}/keys/new", wide).text
    assert not agent.keys.exists()


def test_subscribers_show_their_visitors_as_a_count_and_take_them_along(owner, agent, write):
    owner.post(f"{MEMORY}/subscribers/new", {"external_id": "shop", "email": "a@example.com"})
    write("Has a boat", user="browser-7", channel="widget", subscriber="shop")
    page = owner.get(f"{MEMORY}/subscribers")
    [subscriber] = page.context["page"].rows
    assert (subscriber.visitors, subscriber.login) == (1, None)
    assert "browser-7" not in page.text
    assert "1 note" in owner.get(f"{MEMORY}/subscribers/{subscriber.id}/delete").text
    owner.post(f"{MEMORY}/subscribers/{subscriber.id}/delete")
    assert not Note.objects.exists()


def test_the_catalog_is_edited_as_lines(owner, agent):
    owner.post(f"{MEMORY}/catalog/edit", {"names": "Swift 3\r\n\r\nHauler"})
    found = owner.get(f"{MEMORY}/catalog", {"q": "swi"}).context
    assert ([row.name for row in found["page"].rows], found["total"]) == (["Swift 3"], 2)
    assert "Hauler\nSwift 3" in owner.get(f"{MEMORY}/catalog/edit").text


def test_line_breaks_are_stored_as_they_were_typed(owner, agent):
    Tab(owner, MEMORY).save(focus_instructions="One\r\nTwo")
    agent.refresh_from_db()
    assert agent.focus_instructions == "One\nTwo"
