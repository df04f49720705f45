"""Anthropic's memory tool in the package's own tool runner, with a fake model that gives orders."""

import pytest

from memoryhub_client import Memoryhub
from tests.client.frameworks import run

FILE = "/memories/about/ada.md"


@pytest.fixture
def obey(model):
    """Has the model give each command in turn, and returns what it was told about each."""
    import anthropic

    from memoryhub_client.anthropic import AsyncMemoryTool, MemoryTool

    def run_commands(user, *commands, awaited=False):
        for command, arguments in commands:
            model.reply(tool_calls=[("memory", {"command": command, **arguments})])
        model.reply("Done.")
        kind = anthropic.AsyncAnthropic if awaited else anthropic.Anthropic
        tool = (AsyncMemoryTool if awaited else MemoryTool)(user, query="phone", timeout=60)
        ending = (
            kind(base_url=model.url, api_key="fake")
            .beta.messages.tool_runner(
                model="claude-fake",
                max_tokens=99,
                tools=[tool],
                messages=[{"role": "user", "content": "Hello."}],
            )
            .until_done()
        )
        assert (run(ending) if awaited else ending).content[0].text == "Done."
        results = [it.body["messages"][-1]["content"][0] for it in model.requests[-len(commands) :]]
        return [("Error: " if it.get("is_error") else "") + it["content"] for it in results]

    return run_commands


def test_files_are_notes_that_the_model_edits_moves_and_deletes(obey, ada):
    ada.notes.add("My phone is a Pixel 8.")

    *_, listing, lines, known = obey(
        ada,
        ("create", {"path": FILE, "file_text": "likes tea\nRows on Sundays\n"}),
        ("insert", {"path": FILE, "insert_line": 0, "insert_text": "# Ada\n"}),
        ("str_replace", {"path": FILE, "old_str": "Sundays\n", "new_str": "Mondays\n"}),
        ("str_replace", {"path": FILE, "old_str": "likes", "new_str": "Likes"}),
        ("rename", {"old_path": "/memories/about", "new_path": "/memories/people"}),
        ("view", {"path": "/memories/"}),
        ("view", {"path": "/memories/people/ada.md", "view_range": [2, -1]}),
        ("view", {"path": "/memories/already_known.md"}),
    )

    assert [line.split("\t")[1] for line in listing.splitlines()[1:]] == [
        "/memories/already_known.md",
        "/memories/people/ada.md",
    ]
    assert lines.splitlines()[1:] == ["     2\tLikes tea", "     3\tRows on Mondays"]
    assert "Pixel 8" in known
    assert ada.search("rowing", kinds=["note"])[0].text == "# Ada\nLikes tea\nRows on Mondays"

    obey(ada, ("delete", {"path": "/memories/people"}), awaited=True)
    assert [note.text for note in ada.notes.list()] == ["My phone is a Pixel 8."]


def test_a_bad_command_changes_nothing_and_the_model_is_told_why(obey, ada):
    ada.notes.add("tea\ntea", key=FILE)
    commands = {
        "already exists": ("create", {"path": FILE, "file_text": "Other."}),
        "must be under": ("create", {"path": "/memories/../x", "file_text": "Other."}),
        "cannot be empty": ("create", {"path": "/memories/x", "file_text": "\n"}),
        "secret": ("create", {"path": "/memories/x", "file_text": "My password is hunter2!x9"}),
        "2 times": ("str_replace", {"path": FILE, "old_str": "tea", "new_str": "coffee"}),
        "from 0 to 2": ("insert", {"path": FILE, "insert_line": 3, "insert_text": "x"}),
        "cannot be changed": ("delete", {"path": "/memories"}),
        "does not exist": ("view", {"path": "/memories/abo"}),
    }

    for reason, told in zip(commands, obey(ada, *commands.values()), strict=True):
        assert told.startswith("Error: ")
        assert reason in told
    assert [note.text for note in ada.notes.list()] == ["tea\ntea"]


def test_no_file_is_served_while_memory_is_off(obey, ada, manager, slug):
    ada.notes.add("Likes tea.", key=FILE)
    manager.agent(slug).update(memory_enabled=False)

    assert obey(ada, ("view", {"path": FILE})) == ["Error: Memory is turned off."]


def test_with_the_server_down_the_agent_answers(obey, dead_url, caplog):
    with Memoryhub(dead_url, "key") as hub:
        (told,) = obey(hub.agent("a").user("ada"), ("view", {"path": FILE}))

    assert told.startswith("Error: No answer")
    assert [each.getMessage() for each in caplog.records if each.levelname != "INFO"] == [
        "memoryhub could not run the memory tool (unreachable). The agent goes on."
    ]
