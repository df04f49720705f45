from uuid import UUID

from uuid_utils import compat


def uuid7() -> UUID:
    """A time-ordered id, so that ordering by id is ordering by creation."""
    return compat.uuid7()
