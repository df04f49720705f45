"""Tells which tables a block of code really changed."""

import re
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection, transaction

# What any request may write: its own traces.
TRACES = ("audit_entry", "core_ratewindow", "django_session", "workspaces_loginfailures")
_WRITE = re.compile(r'\b(?:INSERT INTO|DELETE FROM|UPDATE) (?!SET\b|OF\b|SKIP\b|NOWAIT\b)"?(\w+)')


@dataclass
class Changes:
    """By table, the hashes of rows. A row that was updated is in both."""

    added: dict = field(default_factory=dict)
    lost: dict = field(default_factory=dict)

    @property
    def tables(self):
        return {*self.added, *self.lost}


def rows(tables):
    with connection.cursor() as cursor:
        found = {}
        for table in tables:
            cursor.execute(f"SELECT md5(t::text) FROM {table} AS t")
            found[table] = {digest for (digest,) in cursor.fetchall()}
        return found


@contextmanager
def undone(ignoring=()):
    """Rolls the block back. What it yields then holds what the block would have committed."""
    changes, written = Changes(), set()

    def watch(execute, sql, *rest):
        written.update(_WRITE.findall(str(sql)))
        return execute(sql, *rest)

    with transaction.atomic():
        with connection.execute_wrapper(watch):
            yield changes
        after = rows(written - set(ignoring))
        transaction.set_rollback(True)
    for table, before in rows(after).items():
        if added := after[table] - before:
            changes.added[table] = added
        if lost := before - after[table]:
            changes.lost[table] = lost
