from apps.core.registry import Owner, declare
from apps.dashboard.models import PersonalLink

declare(
    PersonalLink, Owner.SUBJECT, "subject_id", store="links", exported=False, expires="expires_at"
)
