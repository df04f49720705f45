"""How often search finds the document that answers a question, over HTTP.

    python -m benchmarks.xquad xquad-en.jsonl xquad-de.jsonl [--url URL --key MANAGEMENT_KEY]

A line of a file is `{"paragraphs": [{"text", "questions": [...]}]}`. Each file gets an agent and
each paragraph becomes a document. Without --url, a server is started for the run.
"""

import argparse
import json
import secrets
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx

from tests.support.server import Server

TOP = 5
TARGET = 0.97


def upload(api: httpx.Client, agent: str, paragraphs: list[dict[str, Any]]) -> list[str]:
    """The documents' ids, once all are searchable. Their names say nothing of their subject."""
    sent = [
        api.post(f"{agent}/documents", files={"file": (f"{number}.txt", each["text"].encode())})
        .raise_for_status()
        .json()
        for number, each in enumerate(paragraphs)
    ]
    for document in sent:
        job = api.get(f"/jobs/{document['job']}", params={"wait": 60}).raise_for_status().json()
        if job["status"] != "done":
            sys.exit(f"Document {document['id']} is {job['status']}. {job.get('error') or ''}")
    return [document["id"] for document in sent]


def measure(api: httpx.Client, path: Path) -> tuple[int, float, float]:
    """The number of questions, and the shares answered by the first result and by the top ones."""
    with path.open(encoding="utf-8") as lines:
        paragraphs = [each for line in lines for each in json.loads(line)["paragraphs"]]
    slug = f"xquad-{secrets.token_hex(4)}"
    api.post("/agents", json={"slug": slug, "name": slug}).raise_for_status()
    agent = f"/agents/{slug}"
    asked = first = among_top = 0
    for document_id, paragraph in zip(upload(api, agent, paragraphs), paragraphs, strict=True):
        for question in paragraph["questions"]:
            search = {"query": question, "kinds": ["passage"], "limit": TOP}
            results = api.post(f"{agent}/search", json=search).raise_for_status().json()["results"]
            found = [item["document_id"] for item in results]
            asked += 1
            first += found[:1] == [document_id]
            among_top += document_id in found
    return asked, first / asked, among_top / asked


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure document search on XQuAD.")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--url", help="a running server; needs --key")
    parser.add_argument("--key", help="a management key")
    arguments = parser.parse_args()
    if bool(arguments.url) != bool(arguments.key):
        parser.error("--url and --key go together")
    with ExitStack() as stack:
        if arguments.url:
            headers = {"Authorization": f"Bearer {arguments.key}"}
            client = httpx.Client(base_url=f"{arguments.url}/api/v1", headers=headers, timeout=90)
            api = stack.enter_context(client)
        else:
            api = stack.enter_context(Server()).new_workspace().api
        is_short = False
        for path in arguments.files:
            asked, first, among_top = measure(api, path)
            is_short |= among_top < TARGET
            print(f"{path.name}: {asked} questions, first {first:.1%}, top {TOP} {among_top:.1%}")
    sys.exit(is_short)


if __name__ == "__main__":
    main()
