"""Export and import, in the format that docs/export.md describes."""

from apps.transfer.services.exporting import (
    download,
    export_agent,
    export_subject,
    export_workspace,
)
from apps.transfer.services.importing import import_file, queue_import
from apps.transfer.services.layout import Imported

__all__ = [
    "Imported",
    "download",
    "export_agent",
    "export_subject",
    "export_workspace",
    "import_file",
    "queue_import",
]
