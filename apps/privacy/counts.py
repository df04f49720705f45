"""The counts of a receipt or a preview, in words."""

from collections.abc import Mapping

# A store's name for one and for several, in the order in which people care. The rest of a
# receipt's stores are counted together.
STORES = {
    "notes": ("note", "notes"),
    "profile": ("profile value", "profile values"),
    "threads": ("conversation", "conversations"),
    "messages": ("message", "messages"),
    "attachments": ("attachment", "attachments"),
    "summaries": ("summary", "summaries"),
    "quotes": ("quote", "quotes"),
    "linked_identities": ("linked identity", "linked identities"),
    "note_history": ("step of note history", "steps of note history"),
    "profile_history": ("step of profile history", "steps of profile history"),
    "progress": ("stage or goal", "stages and goals"),
    "feedback": ("rating", "ratings"),
    "documents": ("document", "documents"),
    "contacts": ("contact", "contacts"),
    "contact_messages": ("line of transcript", "lines of transcript"),
    "subscribers": ("subscriber", "subscribers"),
    "agents": ("agent", "agents"),
    "users": ("user id", "user ids"),
}


def by_store(counts: Mapping[str, int]) -> list[str]:
    """Counts as phrases, such as "3 notes", leaving out what is empty."""
    named = [(counts.get(store, 0), names) for store, names in STORES.items()]
    rest = sum(count for store, count in counts.items() if store not in STORES)
    named.append((rest, ("derived record", "derived records")))
    return [f"{count:,} {names[count != 1]}" for count, names in named if count]
