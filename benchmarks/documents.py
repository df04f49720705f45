"""Parses a folder of sample files and checks each against its manifest.

    python -m benchmarks.documents FOLDER

FOLDER/manifest.json lists `{file, phrase, note}`. A file must yield its phrase in one passage. One
with no phrase must be read by OCR, and one whose note says "encrypted" must fail as locked.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

from apps.knowledge.parsing import Limits, ParseError, Reason, parse


def check(folder: Path, entry: dict[str, Any]) -> tuple[bool, str]:
    try:
        parsed = parse((folder / entry["file"]).read_bytes(), entry["file"], Limits())
    except ParseError as error:
        is_locked = "encrypted" in entry.get("note", "")
        return is_locked and error.reason == Reason.PASSWORD_PROTECTED, error.reason
    found = any(
        entry["phrase"] in " ".join(each.text.split()) if entry["phrase"] else each.location.ocr
        for each in parsed.passages
    )
    return found, f"{parsed.format}, {len(parsed.passages)} passages"


def main() -> None:
    parser = argparse.ArgumentParser(description="Check parsing against a folder's manifest.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    entries = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    right = 0
    for entry in entries:
        started = time.perf_counter()
        is_right, outcome = check(folder, entry)
        right += is_right
        seconds = time.perf_counter() - started
        print(f"{'ok' if is_right else 'WRONG':5} {seconds:5.2f} s  {entry['file']}: {outcome}")
    print(f"{right} of {len(entries)} right")
    sys.exit(right < len(entries))


if __name__ == "__main__":
    main()
