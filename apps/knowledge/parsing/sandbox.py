"""Runs the parsers in a subprocess, so that no file can hang, exhaust or crash the worker."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from .failures import ParseError, Reason
from .results import MIB, Limits, Location, Parsed, Passage

IMPORT_ROOT = Path(__file__).parents[3]
# The child sees none of the server's secrets.
INHERITED_VARIABLES = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH")
# Native code aborts when an allocation fails; the kernel kills when the machine has none left.
OUT_OF_MEMORY = (-signal.SIGABRT, -signal.SIGKILL, -signal.SIGTRAP)


def parse(data: bytes, name: str, limits: Limits, *, mask_secrets: bool = False) -> Parsed:
    """Read a file, or raise `ParseError` with what a person can do about it."""
    if not data:
        raise ParseError(Reason.EMPTY)
    request = {"name": name, "limits": asdict(limits), "mask": mask_secrets, "parent": os.getpid()}
    environment = {key: os.environ[key] for key in INHERITED_VARIABLES if key in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join([str(IMPORT_ROOT), *filter(None, sys.path)])
    too_slow = ParseError(Reason.TOO_SLOW, f"the limit of {limits.seconds} seconds")
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.child"],
            input=json.dumps(request).encode() + b"\n" + data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Parsers quote the file in their warnings.
            env=environment,
            timeout=limits.seconds,
            start_new_session=True,  # Ctrl-C on the server must not look like a bad file.
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    if child.returncode == -signal.SIGALRM:
        raise too_slow
    if child.returncode in OUT_OF_MEMORY:
        raise out_of_memory(limits)
    if child.returncode in (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE):
        raise ParseError(Reason.DAMAGED)
    if child.returncode:
        raise RuntimeError(f"The parser process ended with status {child.returncode}.")
    return _load(child.stdout)


def out_of_memory(limits: Limits) -> ParseError:
    limit = f"reading it needs more than the limit of {limits.memory_bytes // MIB} MiB of memory"
    return ParseError(Reason.TOO_LARGE, limit)


def _load(output: bytes) -> Parsed:
    answer = json.loads(output)
    if "reason" in answer:
        raise ParseError(Reason(answer["reason"]), answer["limit"])
    passages = [Passage(item["text"], Location(**item["location"])) for item in answer["passages"]]
    return Parsed(
        answer["format"], answer["text"], passages, answer["had_secrets"], answer["warning"]
    )
