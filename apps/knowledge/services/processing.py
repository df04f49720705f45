"""The parse job. The slow parts run with no lock; one short transaction then swaps the passages."""

import hashlib
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import NotFound
from apps.core.limits import MIB
from apps.index import services as index
from apps.jobs.models import Job
from apps.jobs.services import JobFailed
from apps.knowledge import files, indexing, parsing
from apps.knowledge.models import Document, Passage
from apps.knowledge.services import vectors
from apps.knowledge.services.lifecycle import event, ids, lock
from apps.workspaces.callers import Caller

Version = tuple[str, int]  # a file's digest and size

INTERRUPTED = "Parsing stopped before it finished, through no fault of the file. Try it again."
FILE_MISSING = "The stored file is missing. Delete the document and upload it again."


def process(job: Job) -> dict[str, Any]:
    try:
        document = _current(job).select_related("subject__agent", "agent").defer("text").get()
        if document.status != Document.Status.READY:
            document = _parse(job, document)
    except (Document.DoesNotExist, NotFound):
        return {"skipped": "The document was deleted or replaced."}
    return {"document_id": document.id, "passages": document.passage_count}


def fail_abandoned() -> int:
    """Fail the documents whose job gave up without saying so, as when its worker kept dying."""
    alive = Job.objects.filter(id=OuterRef("job_id"), status__in=Job.UNFINISHED)
    found = Document.objects.filter(~Exists(alive), status__in=Document.UNFINISHED)
    return sum(_mark_failed(each, "interrupted", INTERRUPTED) for each in found.defer("text"))


@transaction.atomic
def _mark_failed(document: Document, reason: str, error: str) -> bool:
    """Nothing has looked for secrets in an attachment that was not read, so its file goes."""
    changes = {"status": Document.Status.FAILED, "reason": reason, "error": error, "step": ""}
    if document.subject_id:
        changes["file"] = ""
    same = Document.objects.filter(id=document.id, job_id=document.job_id)
    marked = bool(same.filter(status__in=Document.UNFINISHED).update(**changes))
    if marked and document.subject_id:
        files.discard(document.file.name)
    return marked


def _current(job: Job) -> QuerySet[Document]:
    """The job's document, unless it has since been deleted or given to a later job."""
    return Document.objects.filter(id=job.payload["document_id"], job_id=job.id)


def _parse(job: Job, document: Document) -> Document:
    caller = Caller.system(document.owning_agent.workspace)
    _current(job).update(status=Document.Status.PARSING, reason="", error="", step="")
    if not (document.replacement or document.file):
        raise _failure(caller, job, document, "missing", FILE_MISSING)
    try:
        with (document.replacement or document.file).open("rb") as file:
            data = file.read()
        version = hashlib.sha256(data).hexdigest(), len(data)
        parsed = _from_twin(document, version[0]) or _read(job, document, data, version)
    except parsing.ParseError as error:
        raise _failure(caller, job, document, error.reason, str(error)) from None
    except FileNotFoundError:
        raise _failure(caller, job, document, "missing", FILE_MISSING) from None
    return _store(job, document, parsed, version, is_whole=True)


def _read(job: Job, document: Document, data: bytes, version: Version) -> parsing.Parsed:
    """Scanned pages take seconds each, so new knowledge is served without them meanwhile."""
    parse = partial(
        parsing.parse,
        data,
        document.replacement_name or document.name,
        mask_secrets=document.subject_id is not None,
        encoding=document.encoding,
    )
    without_scans = parse(replace(_limits(), ocr_pages=0))
    if not without_scans.unread_scans:
        return without_scans
    if without_scans.passages and document.agent_id and not document.passage_count:
        _store(job, document, replace(without_scans, warning=""), version, is_whole=False)
    try:
        return parse(_limits(), on_scan=partial(_show_ocr_progress, job))
    except parsing.ParseError:
        if not without_scans.passages:
            raise
        return without_scans


def _show_ocr_progress(job: Job, done: int, total: int) -> None:
    if not _current(job).update(step=Document.Step.OCR, step_done=done, step_total=total):
        raise Document.DoesNotExist


def _store(
    job: Job, document: Document, parsed: parsing.Parsed, version: Version, *, is_whole: bool
) -> Document:
    caller = Caller.system(document.owning_agent.workspace)
    passages = [
        Passage(document=document, position=position, text=each.text, **asdict(each.location))
        for position, each in enumerate(parsed.passages)
    ]
    if document.replacement:
        document.uploaded_at = timezone.now()
    prepared = indexing.prepare(document, passages)
    with transaction.atomic():
        locked = _lock_current(caller, job, document)
        if locked.replacement:
            files.discard(locked.file.name)
            locked.file, locked.name = locked.replacement.name, locked.replacement_name
            locked.replacement, locked.replacement_name = "", ""
            (locked.digest, locked.size), locked.uploaded_at = version, document.uploaded_at
        if is_whole:
            locked.status, locked.read_by, locked.step = Document.Status.READY, parsing.VERSION, ""
            vectors.queue(locked, lacking=sum(not each.vector for each in prepared))
        _swap(locked, parsed, passages, prepared)
        if (locked.confined, locked.uploaded_at) != (document.confined, document.uploaded_at):
            indexing.put(locked)  # It was sent again meanwhile.
        counts = {"passages": len(passages)}
        audit.changed(caller, event(locked, "parse"), [locked.id], counts=counts, **ids(locked))
    return locked


def _limits() -> parsing.Limits:
    return parsing.Limits(
        seconds=settings.PARSE_SECONDS,
        unpacked_bytes=settings.UNPACKED_MB * MIB,
        memory_bytes=settings.PARSE_MEMORY_MB * MIB,
        ocr_pages=settings.OCR_PAGES,
        ocr_page_seconds=settings.OCR_PAGE_SECONDS,
    )


def _from_twin(document: Document, digest: str) -> parsing.Parsed | None:
    """What the same bytes gave for the same agent or subject."""
    owned = document.subject.attachments if document.subject else document.owning_agent.documents
    alike = owned.filter(encoding=document.encoding, read_by=parsing.VERSION, replacement="")
    twin = alike.filter(digest=digest, passage_count__gt=0).first()
    if twin is None:
        return None
    stored = twin.passages.filter(document__digest=digest).order_by("position")
    if not stored:  # It was deleted or replaced just now.
        return None
    passages = [parsing.Passage(each.text, each.place) for each in stored]
    return parsing.Parsed(twin.format, twin.text, passages, not twin.file, twin.warning)


def _swap(
    document: Document,
    parsed: parsing.Parsed,
    passages: list[Passage],
    prepared: list[index.Prepared],
) -> None:
    indexing.remove(document)
    document.passages.all().delete()
    Passage.objects.bulk_create(passages, batch_size=500)
    index.put(document.scope_id, prepared)
    if parsed.had_secrets:  # Only the text can be masked, so the original goes.
        files.discard(document.file.name)
        document.file = ""
    document.format, document.text, document.warning = parsed.format, parsed.text, parsed.warning
    document.characters, document.passage_count = len(parsed.text), len(passages)
    document.save()


@transaction.atomic
def _failure(caller: Caller, job: Job, document: Document, reason: str, error: str) -> JobFailed:
    document = _lock_current(caller, job, document)
    _mark_failed(document, reason, error)
    audit.changed(caller, event(document, "fail"), [document.id], **ids(document))
    return JobFailed(error)


def _lock_current(caller: Caller, job: Job, document: Document) -> Document:
    document = lock(caller, document)
    if document.job_id != job.id:
        raise Document.DoesNotExist
    return document
