"""Works out what makes an agent's knowledge match a folder."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

from memoryhub.cli.remote.connection import Connection, Failure
from memoryhub.cli.remote.uploads import Upload, as_text, files_in, send_all, unreadable

Document = dict[str, Any]


def plan(
    folder: Path, name: str | None, documents: list[Document], encoding: str | None, *, delete: bool
) -> list[Upload]:
    prefix = as_text(name or folder.resolve().name).replace("/", "_") + "/"
    files = list(files_in(folder))
    if not files:  # It may be a disk that is not mounted.
        raise Failure("The folder has no files, so nothing was changed.")
    digests = {each.path: _digest(each) for each in files}
    for each in files:
        each.known_as = prefix + as_text(Path(each.path).relative_to(folder).as_posix())
    # Those of other folders are not ours to change.
    free = [each for each in documents if each["path"].startswith(prefix) or not each["path"]]
    paired = _pair(files, free, digests)
    taken = {document["id"] for document in paired.values()}
    gone = [each for each in free if each["path"] and each["id"] not in taken]
    others = {each["sha256"] for each in documents if each["id"] not in taken}
    held = others | {digests[path] for path in paired}
    for each in (each for each in files if not each.error):
        if document := paired.get(each.path):
            each.id, each.status = document["id"], document["status"]
            each.action = _action(each, document, digests[each.path], encoding)
        elif digests[each.path] in held:
            each.action, each.status = "duplicate", "ready"
        held.add(digests[each.path])
    # A file that cannot be listed has not gone.
    is_whole = not any(each.error and Path(each.path).is_dir() for each in files)
    action = "deleted" if delete and is_whole else "kept without a file"
    return files + [Upload(it["path"], action, it["path"], it["status"], it["id"]) for it in gone]


def carry_out(
    server: Connection, route: str, plan: list[Upload], fields: dict[str, Any], seconds: int
) -> None:
    """Deletions come last, so that an agent is never without a text that has only moved."""
    send_all(server, route, plan, fields, seconds)
    for each in plan:
        if each.action == "deleted":
            server.send("DELETE", f"{route}/{each.id}")
            each.status = "deleted"


def _pair(
    files: list[Upload], documents: list[Document], digests: dict[str, str]
) -> dict[str, Document]:
    """Each file's document: that of its path, or else one with its bytes, or else one of its name
    that was uploaded by hand, if nothing else has that name."""
    names = Counter(Path(each.path).name for each in files)
    names.update(each["name"] for each in documents if not each["path"])
    keys = (
        (lambda it: it.known_as, lambda it: it["path"]),
        (lambda it: digests[it.path], lambda it: it["sha256"]),
        (
            lambda it: Path(it.path).name,
            lambda it: not it["path"] and names[it["name"]] == 2 and it["name"],
        ),
    )
    paired: dict[str, Document] = {}
    for of_file, of_document in keys:
        taken = {document["id"] for document in paired.values()}
        free = {of_document(each): each for each in documents if each["id"] not in taken}
        for each in files:
            if each.path not in paired and of_file(each) in free:
                paired[each.path] = free.pop(of_file(each))
    return paired


def _action(file: Upload, document: Document, digest: str, encoding: str | None) -> str:
    is_current = document["status"] != "failed" and not document["replacement_name"]
    if (
        document["sha256"] != digest
        or not is_current
        or encoding not in (None, document["encoding"])
    ):
        return "replaced"
    return "unchanged" if document["path"] == file.known_as else "moved"


def _digest(file: Upload) -> str:
    try:
        with Path(file.path).open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        file.error = file.error or unreadable(error)
        return ""
