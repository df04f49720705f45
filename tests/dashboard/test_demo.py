import pytest
from django.core.management import CommandError, call_command
from django.db.models import Sum

from apps.dashboard.demo.company import WORKSPACE
from apps.dashboard.selectors.overview import overview
from apps.jobs.models import Job
from apps.knowledge.models import Document
from apps.memories.models import Note
from apps.privacy.models import Receipt
from apps.privacy.services import forget_workspace
from apps.schemas.models import Progress
from apps.workspaces.callers import Caller
from apps.workspaces.models import Login, Subject, Workspace


def test_the_demo_gives_every_page_something_to_show_once(workspace, browse, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    call_command("seed_demo", "--opens-first")
    counts = Note.objects.count(), Workspace.objects.count()
    call_command("seed_demo")
    assert (Note.objects.count(), Workspace.objects.count()) == counts

    demo = Workspace.objects.get(name=WORKSPACE)
    figures = overview(Caller.system(demo))
    assert figures.totals["open_contradictions"] == figures.totals["failed_documents"] == 1
    assert sum(map(bool, figures.activity.learned)) > 15
    assert sum(map(bool, figures.activity.recalled)) > 15
    assert set(Job.objects.exclude(kind="knowledge.parse").values_list("status")) == {("done",)}
    assert Note.objects.filter(status="superseded", merged=False).exists()
    assert Note.objects.filter(merged=True).exists()
    assert Note.objects.filter(status="retired").exists()
    assert Note.objects.filter(status="active", scope="project").exists()
    assert Receipt.objects.filter(workspace_id=demo.id).exists()
    assert Note.objects.aggregate(cited=Sum("citation_count"))["cited"]
    assert Document.objects.filter(status="ready").exists()
    assert Progress.objects.filter(kind="stage").exists()
    assert Subject.objects.values("channel").distinct().count() >= 5

    assert Login.objects.count() == 1
    assert not workspace.agents.exists()
    assert not workspace.project_context.exists()
    assert browse("admin").get("/").context["request"].caller.workspace == demo


@pytest.fixture
def _empty_demo(monkeypatch):
    monkeypatch.setattr("apps.dashboard.demo.seeding.Demo.set_up", lambda self: None)
    monkeypatch.setattr("apps.dashboard.demo.seeding.Demo.finish", lambda self: None)
    monkeypatch.setattr("apps.dashboard.demo.seeding.DAYS", 0)


@pytest.mark.usefixtures("_empty_demo")
def test_the_demo_is_not_known_by_its_name(workspace):
    Workspace.objects.update(name=WORKSPACE)
    call_command("seed_demo")
    demo = Workspace.objects.exclude(id=workspace.id).get()

    Workspace.objects.update(name="Renamed")
    call_command("seed_demo")
    assert Workspace.objects.count() == 2

    forget_workspace(Caller.system(demo))
    call_command("seed_demo")
    assert Workspace.objects.filter(name=WORKSPACE).count() == 1


@pytest.mark.usefixtures("_empty_demo")
def test_a_login_that_is_in_use_still_opens_its_own_workspace(workspace, browse):
    call_command("seed_demo")
    page = browse("admin").get("/")
    assert page.context["request"].caller.workspace == workspace
    assert WORKSPACE in page.text


def test_the_demo_makes_no_login_of_its_own(db):
    with pytest.raises(CommandError, match="memoryhub init"):
        call_command("seed_demo")
