from apps.schemas.services.profiles import record_read, update_profile
from apps.schemas.services.schemas import Impact, preview_schema, save_schema
from apps.schemas.services.values import (
    Learned,
    Origin,
    Outcome,
    erase_field,
    learn_value,
)

__all__ = [
    "Impact",
    "Learned",
    "Origin",
    "Outcome",
    "erase_field",
    "learn_value",
    "preview_schema",
    "record_read",
    "save_schema",
    "update_profile",
]
