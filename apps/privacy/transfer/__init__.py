"""Export and import, in the format that docs/export.md describes."""

from apps.privacy.transfer.exporting import download, export_agent, export_subject, export_workspace
from apps.privacy.transfer.importing import import_file
from apps.privacy.transfer.layout import Imported

__all__ = [
    "Imported",
    "download",
    "export_agent",
    "export_subject",
    "export_workspace",
    "import_file",
]
