"""The parser process: a line of JSON and the file on standard input, lines of JSON on standard
output. Each but the last reports the progress of OCR."""

import json
import os
import resource
import signal
import sys
import threading
import time
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .failures import ParseError, Reason
from .reader import read
from .results import Limits
from .sandbox import out_of_memory


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    limits = Limits(**request["limits"])
    threading.Thread(target=_exit_with_parent, args=[request["parent"]], daemon=True).start()
    _restrict(limits)
    output = sys.stdout.buffer

    def say(message: dict[str, Any]) -> None:
        output.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
        output.flush()

    def on_scan(done: int, total: int) -> None:
        _start_timer(limits)
        say({"progress": [done, total]})

    with redirect_stdout(sys.stderr):
        say(_answer(request["name"], limits, on_scan=on_scan, **request["options"]))


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _start_timer(limits: Limits) -> None:
    """Of processor time. It ends even native code that outlives its parent."""
    signal.setitimer(signal.ITIMER_PROF, limits.seconds)


def _restrict(limits: Limits) -> None:
    _start_timer(limits)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold the file.
    with suppress(OSError):  # If Linux runs out of memory first, it kills this, not the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(ValueError):  # macOS refuses this cap, and a lower one may be in force.
        resource.setrlimit(resource.RLIMIT_AS, (limits.memory_bytes, limits.memory_bytes))


def _answer(name: str, limits: Limits, **options: Any) -> dict[str, Any]:
    try:
        return asdict(read(sys.stdin.buffer.read(), name, limits, **options))
    except ParseError as error:
        failure = error
    except MemoryError:
        failure = out_of_memory(limits)
    except RecursionError:
        failure = ParseError(Reason.TOO_LARGE, "its parts are nested too deeply")
    except ImportError:
        raise  # A broken installation is not the file's fault.
    except BaseException:  # A panic in a Rust library is not an Exception.
        failure = ParseError(Reason.DAMAGED)
    return {"reason": failure.reason, "limit": failure.limit}


if __name__ == "__main__":
    main()
