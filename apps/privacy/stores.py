from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session

from apps.core.registry import Owner, declare, exempt
from apps.privacy.models import Hold, Receipt, Seal

# A hold outlives its person, and ``holds`` ends it with any final erasure of theirs.
declare(Hold, Owner.AGENT, "agent_id", store="holds", exported=False)
declare(Seal, Owner.AGENT, "hold__agent_id", store="seals", exported=False)
exempt(Receipt, because="It holds only ids and counts, and is the proof of an erasure.")

exempt(LogEntry, because="Our models name themselves to it by id, and it goes with its login.")
exempt(Session, because="It holds the ids of who is logged in, and is pruned once it expires.")
for model in (ContentType, Group, Permission):
    exempt(model, because="It describes the installation, not a person.")
