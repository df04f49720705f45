import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from memoryhub import environment
from memoryhub.cli import main
from tests.support.server import ROOT

ACTIVE = "\x1b[2J\x9b31m\r[bold]\u202e"
SHOWN = r"\x1b[2J\x9b31m\r[bold]\u202e"


@pytest.fixture
def run(server, agent_key):
    variables = {"MEMORYHUB_URL": server.url, "MEMORYHUB_API_KEY": agent_key}

    def invoke(*arguments, exits=0, **options):
        result = CliRunner().invoke(
            main, arguments, env=variables, color=True, catch_exceptions=False, **options
        )
        assert result.exit_code == exits, result.output
        return result

    return invoke


@pytest.fixture
def entries(manager, fleet):
    return manager.fleet(fleet.slug)


def first_column(result):
    return [line.split()[0] for line in result.stdout.partition("\n\n")[0].splitlines()[1:]]


def next_page(result):
    return shlex.split(result.stdout.splitlines()[-1])[1:]


def test_entries_are_listed_newest_first_with_the_command_for_the_next_page(run, fleet, entries):
    for key, category in [("a", "my plans"), ("b", "core"), ("c", "my plans"), ("d", "my plans")]:
        entries.put(key, "text", category=category)

    first = run("memory", "list", "--fleet", fleet.id, "--category", "my plans", "--limit", "2")
    second = run(*next_page(first))

    assert first.stdout.split()[:3] == ["KEY", "CATEGORY", "UPDATED"]
    assert (first_column(first), first_column(second)) == (["d", "c"], ["a"])
    assert "Next page" not in second.stdout
    by_slug = ("memory", "list", "--fleet", fleet.slug)
    assert first_column(run(*by_slug, "--starting-after", "c")) == ["b", "a"]
    cursor = json.loads(run(*by_slug, "--limit", "3", "--json").stdout)["next_cursor"]
    last = json.loads(run(*by_slug, "--starting-after", cursor, "--json").stdout)
    assert ([row["key"] for row in last["items"]], last["next_cursor"]) == (["a"], None)


def test_a_search_is_paged_without_printing_the_key(run, server, agent_key, fleet, entries):
    for key, content in [("a", "use -Force"), ("b", "nothing"), ("c", "no -force")]:
        entries.put(key, content)
    options = ("--url", server.url, "--key", agent_key, "--fleet", fleet.slug, "--limit", "1")

    first = run("memory", "search", *options, "--", "-force")

    assert first_column(first) + first_column(run(*next_page(first))) == ["c", "a"]
    assert server.url in first.output
    assert agent_key not in first.output


def test_forgetting_an_entry_fails_when_there_is_none(run, fleet, entries):
    for key in ("a/b+c %2F", ".."):
        entries.put(key, "text")
        run("memory", "forget", "--fleet", fleet.id, key)

    assert list(entries.list()) == []
    run("memory", "forget", "--fleet", fleet.id, "..", exits=1)
    assert "no fleet 'other'" in run("memory", "list", "--fleet", "other", exits=1).stderr


def test_a_fleets_slug_may_have_capitals(run, manager, slug):
    fleet = manager.create_team(f"Crawlers-{slug}", kind="fleet", members=[{"agent": slug}])
    assert "No entries." in run("memory", "list", "--fleet", fleet.slug).stdout


def test_agents_teams_and_fleets_are_listed(run, live_workspace, manager, slug, fleet):
    team = manager.create_team(f"team-{slug}", members=[{"agent": slug}])

    assert first_column(run("fleets", "list")) == [fleet.id]
    assert first_column(run("teams", "list")) == [team.id]
    assert slug in first_column(run("agents", "list", "--key", live_workspace.key))
    assert "may not" in run("agents", "list", exits=1).stderr


def test_stored_text_is_printed_inert(run, manager, slug, fleet, entries):
    entries.put(f"key{ACTIVE}", "text")
    manager.agent(slug).user("ada").notes.add(f"Keeps bees {ACTIVE}.")
    notes = ("user", "notes", "ada", "--agent", slug)

    assert SHOWN in run("memory", "list", "--fleet", fleet.id).stdout
    assert SHOWN in run(*notes).stdout
    assert ACTIVE in json.loads(run(*notes, "--json").stdout)["results"][0]["text"]
    for command in ((*notes, "--json"), ("user", "context", "ada", "bees", "--agent", slug)):
        printed = run(*command).stdout
        assert "Keeps bees" in printed
        assert printed.replace("\n", "").isprintable()


def test_forgetting_a_user_asks_first(run, manager, slug):
    notes = manager.agent(slug).user("ada@example.com", channel="email").notes
    forget = ("user", "forget", "ada@example.com", "--channel", "email", "--agent", slug)
    notes.add("Keeps bees.")

    assert "notes: 1" in run(*forget, input="n\n", exits=1).stderr
    run(*forget, input="", exits=1)
    assert len(list(notes.list())) == 1
    assert "notes: 1" in run(*forget, input="y\n").stdout
    assert list(notes.list()) == []
    assert "nothing is stored" in run(*forget, "--yes").stdout


def test_a_folder_is_uploaded_and_each_failure_explained(run, manager, slug, tmp_path):
    folder = tmp_path / "handbook"
    (folder / "policies").mkdir(parents=True)
    (folder / "policies/refunds.md").write_text("Refunds take nine days.")
    (folder / "broken\x1b.pdf").write_bytes(b"%PDF-1.7 and no more")
    with (folder / "huge.txt").open("wb") as huge:
        huge.truncate(60 * 1024 * 1024)
    (folder / ".env").write_text("Hidden")
    (folder / "link.txt").symlink_to(folder / ".env")

    result = run("documents", "upload", str(folder), "--agent", slug, exits=1)

    by_status = {each.status: each for each in manager.agent(slug).knowledge.list()}
    assert result.stdout == "2 failed, 1 ready.\n"
    assert rf"broken\x1b.pdf: {by_status['failed'].error}" in result.stderr
    assert "50 MiB" in result.stderr
    again = run("documents", "upload", str(folder / "policies"), "--agent", slug, "--json")
    assert json.loads(again.stdout)["results"][0]["id"] == by_status["ready"].id


def test_a_folder_is_kept_current(run, manager, slug, tmp_path):
    folder, knowledge = tmp_path / "manual", manager.agent(slug).knowledge
    (folder / "eu").mkdir(parents=True)
    for name, text in {
        "fees.md": "Five",
        "eu/fees.md": "Six",
        "old.md": "Fax",
        "a.md": "Tea",
    }.items():
        (folder / name).write_text(text)
    by_hand, adopted = knowledge.upload(("own.md", b"Mine")), knowledge.upload(("a.md", b"Cocoa"))

    def sync(*options):
        return run("documents", "sync", str(folder), "--agent", slug, *options).stdout.splitlines()

    def stored():
        return {each.path: (each.id, knowledge.text(each.id)) for each in knowledge.list()}

    assert sync()[-1] == "3 added, 1 replaced."
    before = stored()
    assert before["manual/a.md"] == (adopted.id, "Tea")
    (folder / "eu/fees.md").write_text("Seven")
    (folder / "copy.md").write_text("Five")
    (folder / "a.md").rename(folder / "b.md")
    (folder / "old.md").unlink()
    assert "deleted: manual/old.md" in sync("--delete", "--dry-run")
    assert stored() == before
    assert "kept without a file: manual/old.md" in sync()
    assert sync("--delete")[-1] == "3 unchanged, 1 duplicate, 1 deleted."
    assert stored() == {
        "": (by_hand.id, "Mine"),
        "manual/b.md": before["manual/a.md"],
        "manual/fees.md": before["manual/fees.md"],
        "manual/eu/fees.md": (before["manual/eu/fees.md"][0], "Seven"),
    }


def test_a_bad_server_or_key_gets_one_line(run, dead_url):
    unreachable = run("fleets", "list", "--url", dead_url, exits=1).stderr
    refused = run("fleets", "list", "--key", "wrong", exits=1).stderr

    assert unreachable.startswith(f"Error: No answer from {dead_url}")
    assert "refused the key" in refused
    assert unreachable.count("\n") == refused.count("\n") == 1
    assert "MEMORYHUB_API_KEY" in run("fleets", "list", "--key", " ", exits=2).stderr
    assert "URL must look like" in run("fleets", "list", "--url", "nowhere", exits=2).stderr


def test_a_remote_command_loads_no_django_and_makes_no_folder(server, agent_key, tmp_path):
    script = """
import sys
from memoryhub.cli import main
main(["fleets", "list"], standalone_mode=False)
assert not {"django", "memoryhub_client"} & set(sys.modules)
"""
    variables = {"MEMORYHUB_URL": server.url, "MEMORYHUB_API_KEY": agent_key, "HOME": str(tmp_path)}

    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=variables, check=True)

    assert list(tmp_path.iterdir()) == []


def test_the_doctor_knows_the_clients_variables(monkeypatch):
    for name in ("MEMORYHUB_URL", "MEMORYHUB_API_KEY", "MEMORYHUB_ULR"):
        monkeypatch.setenv(name, "set")

    unknown = environment.unknown_names()

    assert "MEMORYHUB_ULR" in unknown
    assert not {"MEMORYHUB_URL", "MEMORYHUB_API_KEY"} & set(unknown)
