"""Runs the parsers in a subprocess, so that no file can hang, exhaust or crash the worker."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .failures import ParseError, Reason
from .results import MIB, Limits, Location, Parsed, Passage

IMPORT_ROOT = Path(__file__).parents[3]
# The child sees none of the server's secrets.
INHERITED_VARIABLES = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH")
# Each thread reserves address space, which would use up the memory cap on a machine of many cores.
FEW_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "MALLOC_ARENA_MAX": "1"}
# Native code aborts when an allocation fails; the kernel kills when the machine has none left.
OUT_OF_MEMORY = (-signal.SIGABRT, -signal.SIGKILL, -signal.SIGTRAP)
# The limit counts processor time, of which a busy server leaves the parser little. So the clock
# ends only a parser that is stuck, after this many times as long.
PATIENCE = 20


def parse(
    data: bytes,
    name: str,
    limits: Limits,
    *,
    mask_secrets: bool = False,
    encoding: str = "",
    on_scan: Callable[[int, int], None] = lambda done, total: None,
) -> Parsed:
    """Read a file, or raise `ParseError` with what a person can do about it.

    `on_scan` is told before each page of OCR how many are done, of how many. The time limit
    starts again with each.
    """
    if not data:
        raise ParseError(Reason.EMPTY)
    options = {"mask_secrets": mask_secrets, "encoding": encoding}
    request = {"name": name, "limits": asdict(limits), "options": options, "parent": os.getpid()}
    with _child() as child:
        with _deadline(child, limits):
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.write(json.dumps(request).encode() + b"\n" + data)
            answer = _next_line(child)
        while "progress" in answer:
            on_scan(*answer["progress"])
            with _deadline(child, limits):
                answer = _next_line(child)
    if not answer:
        raise _death(child.returncode, limits)
    if "reason" in answer:
        raise ParseError(Reason(answer["reason"]), answer["limit"])
    answer["passages"] = [
        Passage(it["text"], Location(**it["location"])) for it in answer["passages"]
    ]
    return Parsed(**answer)


def out_of_memory(limits: Limits) -> ParseError:
    limit = f"reading it needs more than the limit of {limits.memory_bytes // MIB} MiB of memory"
    return ParseError(Reason.TOO_LARGE, limit)


@contextmanager
def _child() -> Iterator[Any]:
    environment = {key: os.environ[key] for key in INHERITED_VARIABLES if key in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join([str(IMPORT_ROOT), *filter(None, sys.path)])
    with subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # Parsers quote the file in their warnings.
        env=environment | FEW_THREADS,
        process_group=0,  # Ctrl-C on the server must not look like a bad file.
    ) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def _deadline(child: Any, limits: Limits) -> Iterator[None]:
    timer = threading.Timer(PATIENCE * limits.seconds, child.send_signal, [signal.SIGPROF])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _next_line(child: Any) -> dict[str, Any]:
    """Empty if the child has died."""
    line = child.stdout.readline()
    if line.endswith(b"\n"):
        return dict(json.loads(line))
    child.wait()
    return {}


def _death(status: int, limits: Limits) -> Exception:
    if status == -signal.SIGPROF:
        return ParseError(Reason.TOO_SLOW, f"the limit of {limits.seconds} seconds")
    if status in OUT_OF_MEMORY:
        return out_of_memory(limits)
    if status in (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE):
        return ParseError(Reason.DAMAGED)
    return RuntimeError(f"The parser process ended with status {status}.")
