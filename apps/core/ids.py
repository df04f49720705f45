import base64
from datetime import datetime
from uuid import UUID

from uuid_utils import compat

HANDLE_BYTES = 5  # the random end of an id, which makes eight characters


def uuid7() -> UUID:
    """A time-ordered id, so that ordering by id is ordering by creation."""
    return compat.uuid7()


def first_id_at(moment: datetime) -> UUID:
    """No id that was made at or after the moment is lower."""
    return UUID(int=int(moment.timestamp() * 1000) << 80)


def handle_of(id_: UUID) -> str:
    """The short form by which a reply cites something."""
    return base64.b32encode(id_.bytes[-HANDLE_BYTES:]).decode().lower()
