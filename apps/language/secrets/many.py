"""Finds the secrets of megabytes of text in other processes, which hold up no request.

The texts reach them through a pipe.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import orjson

from .masking import find_secrets
from .spans import Kind, Secret

CHARACTERS_PER_PROCESS = 500_000  # with fewer, starting one takes longer than the work
MOST_PROCESSES = min(os.cpu_count() or 1, 4)
_one_call_at_a_time = threading.Lock()


def find_secrets_in_each(texts: Sequence[str]) -> list[list[Secret]]:
    count = min(sum(map(len, texts)) // CHARACTERS_PER_PROCESS, MOST_PROCESSES)
    if not count:
        return list(map(find_secrets, texts))
    by_size = sorted(set(texts), key=len)
    shares = [by_size[number::count] for number in range(count)]
    with _one_call_at_a_time, ThreadPoolExecutor(count) as pool:
        found = {text: its for share in pool.map(_in_a_process, shares) for text, its in share}
    return [found[text] for text in texts]


def _in_a_process(texts: list[str]) -> list[tuple[str, list[Secret]]]:
    command = [sys.executable, "-P", "-c", f"import {__name__} as it; it.serve()"]
    environment = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    printed = subprocess.check_output(
        command, input=orjson.dumps(texts), env=os.environ | environment, stderr=subprocess.DEVNULL
    )
    found = ([Secret(a, b, Kind(kind)) for a, b, kind in each] for each in orjson.loads(printed))
    return list(zip(texts, found, strict=True))


def serve() -> None:
    os.nice(3)
    texts = orjson.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(orjson.dumps([[*map(list, find_secrets(text))] for text in texts]))
