"""Imports conversations: ChatGPT's and Claude's data exports, and JSON Lines of messages.

The whole file is checked and staged first. It is then stored a few messages at a time, so that no
live turn waits for it.
"""

from apps.transfer.services.history.staging import is_history
from apps.transfer.services.history.storing import import_a_slice, import_at_once

__all__ = ["import_a_slice", "import_at_once", "is_history"]
