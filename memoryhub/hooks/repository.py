import re
import subprocess
from pathlib import Path

_REMOTE = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+/|[:/])(?P<path>[^?#]+)")


def repository_of(directory: Path) -> str:
    """One name for all its clones and worktrees, with no credentials: `example.com/acme/shop`."""
    remote = _REMOTE.match(_git(directory, "config", "--get", "remote.origin.url"))
    if remote and remote["host"].strip("."):
        return f"{remote['host']}/{remote['path'].strip('/')}".lower().removesuffix(".git")
    common = (directory / _git(directory, "rev-parse", "--git-common-dir")).resolve()
    return str(common.parent if common.name == ".git" else common)


def _git(directory: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=directory, capture_output=True, timeout=2)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()
