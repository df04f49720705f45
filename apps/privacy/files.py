"""Deletes the files of erased rows, after the commit and again on beat."""

import logging
from collections.abc import Collection

from django.core.files.storage import default_storage
from django.db import transaction

from apps.core import registry
from apps.privacy import tables
from apps.privacy.models import ErasedFile

logger = logging.getLogger(__name__)


def delete_after_commit(names: Collection[str]) -> None:
    if names:
        ErasedFile.objects.bulk_create(ErasedFile(name=name) for name in names)
        transaction.on_commit(delete_erased, robust=True)


def delete_erased() -> None:
    for erased in ErasedFile.objects.iterator():
        try:
            if not _in_use(erased.name):
                default_storage.delete(erased.name)
        except OSError as error:
            logger.error("Erased file %s is not deleted yet (%s)", erased.id, type(error).__name__)
        else:
            erased.delete()


def _in_use(name: str) -> bool:
    """Rows with the same bytes may share a file, which then goes with the last of them."""
    return any(
        model._default_manager.filter(**{field: name}).exists()
        for model in {table.model for table in registry.tables}
        for field in tables.file_fields(model)
    )
