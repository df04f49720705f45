"""Claude Code runs this with an event on stdin. Whatever goes wrong, it exits with 0."""

import json
import os
import sys
from pathlib import Path

from memoryhub.hooks import events
from memoryhub.hooks.server import Refusal, Unreachable

try:
    print(events.answer(Path(sys.argv[1]), json.loads(sys.stdin.buffer.read())), end="")
except Refusal as refusal:  # it will not pass by itself, so the user is told
    print(json.dumps({"systemMessage": f"memoryhub: {refusal}"}))
except Unreachable as error:
    print(f"memoryhub: {error}", file=sys.stderr)
except Exception as error:
    print(f"memoryhub: the hook failed with {type(error).__name__}.", file=sys.stderr)
sys.stdout.flush()
os._exit(0)  # a request that ran out of time may still be waiting
