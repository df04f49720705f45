"""What `memoryhub serve` sets up on its first start, and what it prints once it is up."""

import json
import os
import secrets
import sys
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from apps.workspaces.callers import Caller
from apps.workspaces.models import Login, Workspace
from apps.workspaces.services import create_agent, create_workspace
from memoryhub.processes.web import reachable_host

EMAIL = "admin@localhost"
AGENT = "assistant"
FIRST_TURN = {
    "user": "me",
    "thread": "first",
    "messages": [{"role": "user", "content": "I live in Lisbon and I prefer short answers."}],
}
FIRST_QUESTION = {"user": "me", "query": "Where do I live?"}
DEMO_NOTE = "The demo is a workspace of its own. Switch workspaces at the top of the menu.\n"


@dataclass(frozen=True)
class FirstLogin:
    password: str
    key: str


@transaction.atomic
def create_first_login() -> FirstLogin | None:
    """A workspace with an admin, a key and an agent, unless the installation is in use."""
    if Workspace.objects.exclude(id=Workspace.BIN_ID).exists() or Login.objects.exists():
        return None
    password = secrets.token_hex(10)
    workspace, key = create_workspace(name="My workspace", email=EMAIL, password=password)
    create_agent(Caller.system(workspace), slug=AGENT, name="Assistant")
    return FirstLogin(password, key)


def banner(address: str, port: int, first_login: FirstLogin | None) -> str:
    host = reachable_host(address)
    url = settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    text = f"""
memoryhub is running. Ctrl-C stops it.

  Dashboard      {url}/
  API reference  {url}/api/docs
  Data folder    {settings.DATA_DIR}
"""
    if first_login is None:
        return text + "\n`memoryhub init` adds a workspace, with a login and a key.\n"

    def curl(route: str, body: object) -> str:
        return (
            f"curl {url}/api/v1/agents/{AGENT}/{route} -H 'Authorization: Bearer {first_login.key}'"
            f" -H 'Content-Type: application/json' -d '{json.dumps(body)}'"
        )

    credentials = f"""
Save these; they are shown only this once.

  Login          {EMAIL}
  Password       {first_login.password}
  API key        {first_login.key}

Tell the agent something, then ask what it remembers:

  {curl("messages", FIRST_TURN)}

  {curl("context", FIRST_QUESTION)}
"""
    if not _prints_to_the_journal():
        return text + credentials
    path = settings.DATA_DIR / "first-login.txt"
    path.touch(mode=0o600)
    path.write_text(credentials)
    return f"{text}\nThe first login and key are in {path}. Delete it once you have saved them.\n"


def _prints_to_the_journal() -> bool:
    """systemd names the device and inode of the stream that it keeps, and others can read."""
    stream = os.fstat(sys.stdout.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
