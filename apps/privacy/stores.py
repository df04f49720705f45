from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session

from apps.core.registry import exempt
from apps.privacy.models import Receipt

exempt(Receipt, because="It holds only ids and counts, and is the proof of an erasure.")

exempt(LogEntry, because="Our models name themselves to it by id, and it goes with its login.")
exempt(Session, because="It holds the ids of who is logged in, and is pruned once it expires.")
for model in (ContentType, Group, Permission):
    exempt(model, because="It describes the installation, not a person.")
