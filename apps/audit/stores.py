from apps.audit.models import Entry, LedgerEntry
from apps.core.registry import exempt

exempt(Entry, because="It holds only ids and counts, and is the proof that an erasure happened.")
exempt(LedgerEntry, because="It holds only ids and keyed hashes, and keeps an erasure in force.")
