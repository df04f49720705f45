"""How soon a long document is found by keyword, and how soon all of it is embedded.

    python -m benchmarks.long_document FILE WORD

WORD stands near the file's end. Processor time is that of all the server's processes.
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.server import Server

AGENT = "/agents/reader"


def processor_seconds(server: Server) -> float:
    total = 0.0
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # its own, and that of children that have ended
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the indexing of one long document.")
    parser.add_argument("file", type=Path)
    parser.add_argument("word")
    parser.add_argument("--keywords-only", action="store_true", help="do not wait for the vectors")
    arguments = parser.parse_args()
    with Server() as server:
        api = server.new_workspace().api
        api.post("/agents", json={"slug": "reader", "name": "Reader"}).raise_for_status()

        def upload(name: str, content: bytes) -> str:
            sent = api.post(f"{AGENT}/documents", files={"file": (name, content)}).json()
            while api.get(f"/jobs/{sent['job']}?wait=25").json()["status"] not in (
                "done",
                "failed",
            ):
                pass
            return f"{AGENT}/documents/{sent['id']}"

        def finds(word: str) -> bool:
            found = api.post(f"{AGENT}/search", json={"query": word, "kinds": ["passage"]}).json()
            return any(word in each["text"] for each in found["results"])

        def report(what: str) -> None:
            wall, processor = time.monotonic() - started, processor_seconds(server) - spent
            print(f"{what} after {wall:.1f} s, with {processor:.1f} s of processor time")

        upload("warm.txt", b"The models are loaded before the clock starts.")
        finds("models")
        started, spent = time.monotonic(), processor_seconds(server)
        address = upload(arguments.file.name, arguments.file.read_bytes())
        if not finds(arguments.word):
            raise SystemExit("The word was not found.")
        report(f"{api.get(address).json()['passage_count']:,} passages found by keyword")
        if not arguments.keywords_only:
            while api.get(address).json()["progress"]:
                time.sleep(1)
            report("Embedded")


if __name__ == "__main__":
    main()
