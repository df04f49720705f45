import json
import socket

import pytest
from click.testing import CliRunner

from memoryhub.cli import main
from memoryhub.hooks import state
from tests.hooks.sessions import FIXES, NO_FIXES, OTHER_ERRORS
from tests.support.server import free_port, wait_until

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "hej då"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
}


@pytest.fixture
def stored(live_workspace, slug):
    def rows(path, **query):
        query |= {} if "/" in path else {"user": "ada"}
        found = live_workspace.api.get(f"/agents/{slug}/{path}", params={"limit": 100, **query})
        return found.raise_for_status().json()["results"]

    return rows


def messages_in(stored):
    (thread,) = stored("threads")
    return stored(f"threads/{thread['id']}/messages")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_installing_twice_and_removing_leaves_the_settings_as_they_were(
    install, home, live_workspace, encoding, newline
):
    file, link = home / "dotfiles.json", home / ".claude/settings.json"
    text = json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"
    file.write_text(text, encoding, newline=newline)
    link.symlink_to(file)
    before = file.read_bytes()

    assert install().exit_code == 0
    once = file.read_bytes()
    assert install().exit_code == 0

    assert file.read_bytes() == once
    theirs, _ = json.loads(once)["hooks"]["Stop"]
    assert theirs == THEIRS["hooks"]["Stop"][0]
    files = [it for it in home.rglob("*") if it.is_file()]
    (keeper,) = [it for it in files if live_workspace.key.encode() in it.read_bytes()]
    assert (keeper.parent, keeper.stat().st_mode & 0o77) == (home / ".local/state/memoryhub", 0)
    assert CliRunner().invoke(main, ["hooks", "uninstall"]).exit_code == 0
    assert (file.read_bytes(), link.is_symlink(), keeper.exists()) == (before, True, False)


def test_nothing_changes_if_the_settings_are_broken_or_the_key_is_wrong(install, home):
    file = home / ".claude/settings.json"
    for content in (b'{"a": 1,}', b"[]", b'{"hooks": {"Stop": {}}}', b'{"a": 1, "a": 2}', b"\xff"):
        file.write_bytes(content)
        assert "Nothing was changed" in install().output
        assert file.read_bytes() == content
    file.unlink()

    assert "refused the key" in install("--key", "mh_wrong").output
    assert [it.name for it in home.rglob("*")] == [".claude"]


def test_a_fix_is_there_when_its_error_comes_again_in_that_repository(
    install, claude, stored, live_workspace, slug
):
    install()
    first = claude()
    first.hook("UserPromptSubmit", prompt="Hello")
    for turn in [*(fix.turn for fix in FIXES if fix.turn), *NO_FIXES]:
        first.play(*turn)
    first.hook("Stop", last_assistant_message=turn[-1])
    live_workspace.api.post(f"/agents/{slug}/review", json={"user": "ada"})
    wait_until(lambda: stored("reviews"))
    clone, other = claude("https://ada:t0ken@example.com/Acme/shop"), claude("../elsewhere")

    notes = [note["text"] for note in stored("notes") if note["kind"] == "recovery"]
    assert len(notes) == len(FIXES)
    for fix in FIXES:
        assert fix.remedy in clone.after(*fix.again)
    assert FIXES[2].remedy in clone.hook("UserPromptSubmit", prompt=f"Why?\n{FIXES[2].again[1]}")
    assert other.after(*FIXES[0].again) == ""
    assert [error for error in OTHER_ERRORS if clone.after("make", error)] == []
    assert "node_modules/.cache" not in str(notes)
    assert not any(it in str([notes, messages_in(stored)]) for it in ("FILE-CONTENT", "Xk29fjq7"))


def test_each_message_is_sent_once_despite_an_outage_and_a_late_transcript(
    install, claude, stored, home
):
    install()
    session, file = claude(), state.connection_file(state.default_folder(), None)
    working = state.read(file)
    session.play("Said before the hooks.", "Yes.")

    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port, prompt in ((free_port(), "One"), (silent.getsockname()[1], "Two")):
            state.write(file, working | {"url": f"http://127.0.0.1:{port}", "timeout": 0.1})
            session.hook("UserPromptSubmit", prompt=prompt)
            assert session.last.stdout == ""
            session.play(prompt, "Done.")
            session.hook("Stop", last_assistant_message="Done.")
            assert session.last.stdout == ""
    state.write(file, working | {"key": "mh_revoked"})
    session.hook("Stop")
    assert "revoked" in json.loads(session.last.stdout)["systemMessage"]
    state.write(file, working)
    session.write("user", "A skill's instructions", isMeta=True)
    session.write("user", "<command-name>/model</command-name>")
    session.play("Three<system-reminder>Be brief.</system-reminder>")
    session.hook("Stop", last_assistant_message="Late.")
    assert len(messages_in(stored)) == 6
    session.write("assistant", [{"type": "text", "text": "Late."}])
    session.play("Four")
    session.hook("SessionEnd")

    sent = messages_in(stored)
    assert [it["content"] for it in sent] == "One Done. Two Done. Three Late. Four".split()
    assert sent[0]["metadata"] == {"repository": "example.com/acme/shop"}
