"""Keeps the stored files in step with the rows that name them.

Storage has no transactions. So a file whose fate hangs on one gets a marker first, and is settled
afterwards: kept if a row names it, deleted if not. A sweep settles what a crash or a rollback left.
A file with no marker is never swept, so that starting on the wrong database destroys nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps.knowledge.models import Document

FOLDER = "documents"
MARKERS = "unsettled"
LONGEST_TRANSACTION = timedelta(hours=1)


@contextmanager
def saved(content: "File[Any]") -> Iterator[str]:
    """Store a file under a random name, and open the transaction in which a row may claim it."""
    name = f"{FOLDER}/{uuid4().hex}"
    marker = _mark(name)
    try:
        default_storage.save(name, content)
        with transaction.atomic():
            yield name
            transaction.on_commit(partial(_settle, name, marker), robust=True)
    except BaseException:
        default_storage.delete(name)
        default_storage.delete(marker)
        raise


def discard(*names: str | None) -> None:
    """Delete files once the caller's transaction, which lets go of them, has committed."""
    for name in filter(None, names):
        transaction.on_commit(partial(_settle, name, _mark(name)), robust=True)


def sweep() -> None:
    markers: list[str] = []
    with suppress(FileNotFoundError):
        markers = default_storage.listdir(MARKERS)[1]
    for marker in (f"{MARKERS}/{name}" for name in markers):
        with suppress(FileNotFoundError):  # settled meanwhile
            if default_storage.get_modified_time(marker) < timezone.now() - LONGEST_TRANSACTION:
                with default_storage.open(marker) as file:
                    name = file.read().decode()
                _settle(name, marker)


def _mark(name: str) -> str:
    return default_storage.save(f"{MARKERS}/{PurePosixPath(name).name}", ContentFile(name.encode()))


def _settle(name: str, marker: str) -> None:
    if name and not Document.objects.filter(Q(file=name) | Q(replacement=name)).exists():
        default_storage.delete(name)
    default_storage.delete(marker)
