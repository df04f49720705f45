from apps.core.registry import Owner, declare, exempt
from apps.index.models import Change, Entry, Scope
from apps.index.services import drop_scope

for owner in (Owner.SUBJECT, Owner.AGENT):
    declare(Entry, owner, "scope_id", store="index_entries", exported=False, erase=drop_scope)
for model in (Scope, Change):
    exempt(model, because="It holds version numbers, and is dropped with the scope's entries.")
