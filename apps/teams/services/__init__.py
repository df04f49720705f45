from apps.teams.services.entries import (
    Draft,
    Written,
    delete_entry,
    delete_expired,
    record_read,
    write_entries,
)
from apps.teams.services.teams import (
    create_team,
    delete_team,
    remove_member,
    set_member,
    update_team,
)

__all__ = [
    "Draft",
    "Written",
    "create_team",
    "delete_entry",
    "delete_expired",
    "delete_team",
    "record_read",
    "remove_member",
    "set_member",
    "update_team",
    "write_entries",
]
