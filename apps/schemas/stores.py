from apps.core.registry import Owner, declare
from apps.schemas.models import FieldChange, FieldValue, Progress, Schema

declare(Schema, Owner.AGENT, "agent_id", store="schemas")
declare(FieldValue, Owner.SUBJECT, "subject_id", store="profile", expires=FieldValue.RULE)
declare(FieldChange, Owner.SUBJECT, "value__subject_id", store="profile_history")
declare(Progress, Owner.SUBJECT, "subject_id", store="progress", expires=Progress.RULE)
