import hashlib
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.core.files.base import File
from django.db.models import Q
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.conversations.services import ensure_thread
from apps.core import limits
from apps.core.errors import Conflict, Refused, TooLarge
from apps.knowledge import files, indexing
from apps.knowledge.models import Document
from apps.knowledge.services.lifecycle import event, ids, lock, lock_agent, queue, set_public
from apps.language.secrets import mask_secrets
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent
from apps.workspaces.selectors import may_learn
from apps.workspaces.services import ensure_subject

IF_EXISTS = ("keep_both", "replace", "refuse")


def add_document(
    caller: Caller,
    agent: Agent,
    *,
    file: "File[Any]",
    public: bool | None = None,
    encoding: str = "",
    path: str = "",
    if_exists: str = "keep_both",
) -> Document:
    """Add knowledge. Bytes that the agent already has give the document that holds them.

    ``if_exists`` says what to do about a document of the same name. To refuse covers the same
    bytes too, unless they could not be read.
    """
    facts = _describe(file)
    with files.saved(file) as stored:
        agent = lock_agent(caller, agent.id)
        held = agent.documents.defer("text").order_by("-id")
        same = held.filter(digest=facts["digest"], replacement="").last()
        named = held.filter(Q(name__iexact=facts["name"]) | Q(replacement_name=facts["name"]))
        namesakes = [] if same else list(named.filter(path__in=["", path]) if path else named)
        if if_exists == "refuse":
            _check_is_new(same, namesakes)
        if namesakes and if_exists == "replace":
            document = _replace(caller, namesakes[0], stored, facts, encoding, path)
        else:
            new = Document(agent=agent, file=stored, path=path, **facts)
            document = _accept(caller, same or new, encoding)
        return document if public is None else set_public(caller, document, public=public)


def _check_is_new(same: Document | None, namesakes: list[Document]) -> None:
    if same and same.status != Document.Status.FAILED:
        detail = f"This file is already here, as “{same.name}”. Nothing was changed."
        raise Conflict(detail, code="already_uploaded", field="file")
    if namesakes:
        detail = "Another version of this file is already here."
        if len(namesakes) > 1:
            detail = f"{len(namesakes)} versions of this file are here. The newest can be replaced."
        if namesakes[0].public:
            detail += " It is public, and its replacement would be too."
        raise Conflict(detail, code="name_taken", field="file")


def add_attachment(
    caller: Caller,
    who: Identity,
    *,
    thread: str,
    file: "File[Any]",
    throwaway: bool = False,
    encoding: str = "",
) -> Document:
    """Attach a file to a thread. Sending it there again renews its retention."""
    facts = _describe(file)
    with files.saved(file) as stored:
        subject = ensure_subject(caller, who)
        found = ensure_thread(subject, thread, throwaway=throwaway, via=who.via)
        confined = found.throwaway or not may_learn(who)
        found.last_active_at = subject.last_seen_at = timezone.now()
        found.save(update_fields=["last_active_at"])
        subject.save(update_fields=["last_seen_at"])
        if (
            same := found.attachments.defer("text")
            .filter(digest=facts["digest"], via=who.via)
            .first()
        ):
            _renew(same, confined=confined)
            if same.status == Document.Status.FAILED or encoding not in ("", same.encoding):
                files.discard(same.file.name)
                same.file = stored
        new = Document(
            subject=subject, thread=found, via=who.via, confined=confined, file=stored, **facts
        )
        return _accept(caller, same or new, encoding)


def replace_document(
    caller: Caller, document: Document, *, file: "File[Any]", encoding: str = "", path: str = ""
) -> Document:
    """Queue a new version. The old one serves until that is parsed, and stays if it fails."""
    if document.subject_id:
        raise Refused("An attachment cannot be replaced. Delete it and attach the new file.")
    facts = _describe(file)
    with files.saved(file) as stored:
        return _replace(caller, document, stored, facts, encoding, path)


def _replace(
    caller: Caller, document: Document, stored: str, facts: dict[str, Any], encoding: str, path: str
) -> Document:
    document = lock(caller, document)
    files.discard(document.replacement.name)
    document.replacement, document.replacement_name = "", ""
    document.path = path or document.path
    if document.digest != facts["digest"]:
        document.encoding = encoding
        if document.public:  # an older copy must not show visitors the old version
            ledger.record_closing(caller.workspace_id, document, "public")
    _state_encoding(document, encoding)
    if document.passage_count and document.digest != facts["digest"]:
        document.replacement, document.replacement_name = stored, facts["name"]
    else:
        files.discard(document.file.name)
        for field, value in {**facts, "file": stored, "uploaded_at": timezone.now()}.items():
            setattr(document, field, value)
    queue(caller, document)
    counts = {"bytes": facts["size"]}
    audit.changed(caller, "document.replace", [document.id], counts=counts, **ids(document))
    return document


def check_upload_size(size: int) -> None:
    limit = settings.UPLOAD_MB * limits.MIB
    if size > limit:
        raise TooLarge(
            f"The file is over the upload limit of {limits.describe_size(limit)}. "
            "Split it into smaller files.",
            field="file",
        )


def _describe(file: "File[Any]") -> dict[str, Any]:
    check_upload_size(file.size)
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    name = mask_secrets(limits.repaired(PurePosixPath(file.name or "").name))[-limits.NAME_CHARS :]
    return {"name": name or "file", "size": file.size, "digest": digest.hexdigest()}


def _renew(attachment: Document, *, confined: bool) -> None:
    # A copy sent while paused must not bring an expired one back to other threads.
    has_expired = Document.RULE.has_expired(attachment, attachment.owning_agent)
    confined = confined and (attachment.confined or has_expired)
    attachment.uploaded_at = timezone.now()
    if confined == attachment.confined:
        indexing.renew(attachment)
    else:
        attachment.confined = confined
        indexing.put(attachment)


def _state_encoding(document: Document, encoding: str) -> bool:
    """Whether it differs, in which case the same bytes must be read again."""
    if encoding in ("", document.encoding):
        return False
    document.encoding, document.read_by = encoding, 0
    return True


def _accept(caller: Caller, document: Document, encoding: str) -> Document:
    differs = _state_encoding(document, encoding)
    if document.job_id and document.status in Document.UNFINISHED and not differs:
        document.save()
    else:
        queue(caller, document)
    counts = {"bytes": document.size}
    audit.stored(caller, event(document, "store"), [document.id], counts=counts, **ids(document))
    return document
