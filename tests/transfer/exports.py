"""Reads, compares and rewrites export files."""

import io
import json
import re

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def lines_of(data):
    return [json.loads(line) for line in data.splitlines()]


def file_of(lines):
    rows = sum("row" in line for line in lines)
    lines = [{"end": rows} if "end" in line else line for line in lines]
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def rows(lines, store):
    return [line["row"] for line in lines if line.get("store") == store]


def comparable(data):
    """Ids are numbered in order of appearance, so two files are equal if their links are."""
    lines = lines_of(data)
    del lines[0]["exported_at"]
    for line in lines:
        line.get("row", {}).pop("job_id", None)
    for workspace in rows(lines, "workspaces"):
        del workspace["name"], workspace["created_at"]
    numbers = {}
    return [
        UUID.sub(lambda found: str(numbers.setdefault(found[0], len(numbers))), json.dumps(line))
        for line in lines
    ]


def download(api, path, **query):
    response = api.get(path, **query)
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content)


def upload(api, path, data, **fields):
    return api.client.post(f"/api/v1{path}", {"file": io.BytesIO(data), **fields})
