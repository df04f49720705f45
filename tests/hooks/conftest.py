import json
import secrets
import subprocess
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from memoryhub.cli import main
from tests.support.server import ROOT


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / ".claude").mkdir()
    return tmp_path


@pytest.fixture
def slug(live_workspace):
    slug = f"coder-{secrets.token_hex(4)}"
    live_workspace.api.post("/agents", json={"slug": slug}).raise_for_status()
    return slug


@pytest.fixture
def install(server, live_workspace, slug, home):
    def run(*options):
        given = ["--url", server.url, "--key", live_workspace.key, "--agent", slug, "--user", "ada"]
        return CliRunner().invoke(main, ["hooks", "install", *given, "--timeout", "50", *options])

    return run


class Claude:
    """Writes a session's transcript and runs the installed hooks, as Claude Code does."""

    def __init__(self, home, remote):
        self.home, self.id = home, secrets.token_hex(8)
        self.folder, self.transcript = home / self.id, home / f"{self.id}.jsonl"
        subprocess.run(["git", "init", "-q", self.folder], check=True)
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=self.folder, check=True)

    def hook(self, name, **fields):
        """The context that it adds."""
        settings = json.loads((self.home / ".claude/settings.json").read_bytes())
        event = {"session_id": self.id, "transcript_path": str(self.transcript), **fields}
        self.last = subprocess.run(
            settings["hooks"][name][-1]["hooks"][0]["command"],
            input=json.dumps({"hook_event_name": name, "cwd": str(self.folder), **event}),
            shell=True,
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=True,
        )
        output = json.loads(self.last.stdout or "{}").get("hookSpecificOutput", {})
        return output.get("additionalContext", "")

    def write(self, role, content, **flags):
        record = {"type": role, "uuid": secrets.token_hex(8), "isSidechain": False, **flags}
        record["timestamp"] = datetime.now(UTC).isoformat().replace("+00:00", "Z")
        with self.transcript.open("a") as file:
            print(json.dumps(record | {"message": {"role": role, "content": content}}), file=file)
            print(json.dumps({"type": "file-history-snapshot", "snapshot": {}}), file=file)

    def play(self, prompt, *steps):
        self.write("user", prompt)
        for step in steps:
            if isinstance(step, str):
                self.write("assistant", [{"type": "text", "text": step}])
                continue
            (name, given, output), call = step, f"toolu_{secrets.token_hex(8)}"
            result = {"content": output, "is_error": output.startswith("Exit code")}
            self.write(
                "assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]
            )
            self.write("user", [{"type": "tool_result", "tool_use_id": call, **result}])

    def after(self, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if output.startswith("Exit code"):
            return self.hook("PostToolUseFailure", error=output, **call)
        return self.hook("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)


@pytest.fixture
def claude(home):
    return lambda remote="git@example.com:acme/shop.git": Claude(home, remote)
