from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.dashboard.templatetags.charts import BASELINE, TOP, chart
from apps.memories.models import Contradiction, Note
from apps.memories.services import retire_note
from apps.schemas.services import update_profile
from apps.workspaces import access
from tests.support import notes


@pytest.fixture
def dispute(system, write):
    notes.dispute(system, write("Lives in Oslo"), write("Lives in Lisbon"))
    return f"/agents/helper/contradictions/{Contradiction.objects.get().id}"


def test_the_figures_of_an_agent_and_of_one_user(api, system, agent, ada, write, ada_profile):
    write("Has a Pixel 8")
    retire_note(system, write("Likes tea"))
    old = timezone.now() - timedelta(days=100)
    Note.objects.filter(id=write("Had a Nokia").id).update(renewed_at=old, said_at=old)
    write("Wants short answers", "bob", kind="preference")
    update_profile(system, ada, stage="paying", goals={"Set up": "done"})
    update_profile(system, access.identify(system, agent, "bob"), stage="new")
    api.post("/agents/helper/search", user="ada", query="Pixel")

    figures = api.get("/agents/helper/insights").json()

    assert figures["statuses"] == {"active": 2, "retired": 1, "superseded": 0, "expired": 1}
    assert figures["kinds"] == {"fact": 1, "preference": 1}
    assert (figures["users"], figures["never_recalled"], figures["trust"]["medium"]) == (2, 1, 2)
    assert (figures["stages"], figures["goals"]) == ({"new": 2, "paying": 1}, {"Set up": 1})
    assert (figures["learned"][-1], figures["recalled"][-1]) == (3, 1)
    assert figures["growth"][-2:] == [1, 4]
    assert api.get("/agents/helper/insights", user="bob").json()["kinds"] == {"preference": 1}
    nobody = api.get("/agents/helper/insights", user="nobody").json()
    assert (nobody["users"], sum(nobody["recalled"]), nobody["growth"][-1]) == (0, 0, 0)


def test_recalls_are_counted_once_however_often_they_are_asked_for(api, ada_note):
    def recalled():
        return sum(api.get("/agents/helper/insights").json()["recalled"])

    api.post("/agents/helper/search", user="ada", query="Pixel")
    assert recalled() == 1
    api.post("/agents/helper/search", user="ada", query="Pixel")
    with time_machine.travel(timezone.now() + timedelta(minutes=10)):
        assert [recalled(), recalled()] == [2, 2]


def test_a_viewer_sees_counts_and_no_content(browse, dispute):
    viewer = browse("viewer")
    response = viewer.get("/agents/helper/insights")

    assert response.context["figures"].open_contradictions == 1
    assert "Oslo" not in response.text
    assert viewer.post(dispute, {"resolution": "keep_first"}).status_code == 404


def test_an_owner_sees_no_note_of_a_subscriber(owner, write):
    write("Lives in Oslo", "sub", "web")
    assert "Oslo" not in owner.get("/agents/helper/insights").text


@pytest.mark.parametrize(
    ("posted", "left"),
    [
        ({"resolution": "keep_first"}, {"Lives in Oslo"}),
        ({"resolution": "keep_second"}, {"Lives in Lisbon"}),
        ({"resolution": "keep_both"}, {"Lives in Oslo", "Lives in Lisbon"}),
        ({"text": "Lives in Porto"}, {"Lives in Porto"}),
    ],
)
def test_a_contradiction_is_resolved_from_the_queue(owner, dispute, posted, left):
    assert dispute in owner.get("/agents/helper/insights").text

    assert f'{dispute}"' not in owner.post(dispute, posted, follow=True).text
    assert {note.text for note in Note.objects.filter(status="active")} == left


def test_a_refused_wording_is_explained_at_its_field(owner, dispute):
    form = owner.post(dispute, {"text": "My password is hunter2secret"}).context["form"]
    assert form.errors["text"][0].startswith("This holds a secret")


def test_the_queue_shows_both_sides_of_a_field(owner, visit, say, ada_profile):
    visit().post("/me/profile/edit?field=nickname", {"value": "Countess"})
    say("My nickname is Dot.")

    (queued,) = (response := owner.get("/agents/helper/insights")).context["page"].rows

    assert (queued.change.old, queued.change.new) == ("Countess", "Dot")
    assert "Countess" in response.text
    assert "keep_both" not in response.text


@pytest.mark.parametrize("highest", [1, 7, 10, 11, 999_999])
def test_a_chart_keeps_its_columns_inside_the_scale(highest):
    (column,) = chart("Notes", [timezone.now().date()], learned=[highest])["columns"]
    assert TOP <= column["y"] < BASELINE
    assert column["y"] + column["height"] == BASELINE
