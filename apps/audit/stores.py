from apps.audit.models import Entry
from apps.core.registry import exempt

exempt(Entry, because="It holds only ids and counts, and is the proof that an erasure happened.")
