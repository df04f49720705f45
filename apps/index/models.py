"""The search index. It holds hashes and vectors, never text, and points at nothing above it."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

NO_MODEL = 0


class Scope(models.Model):
    """One searchable collection: a subject's memory, or an agent's knowledge.

    Every write updates this row first, so its lock makes versions commit in order.
    """

    id = models.UUIDField(primary_key=True)
    version = models.BigIntegerField()
    # New with every write. Unlike a version, it never recurs after a rollback, a restored backup,
    # or a scope that was dropped and made again.
    stamp = models.UUIDField()


class Change(models.Model):
    """A recent write, kept so that caches can catch up by difference."""

    scope_id = models.UUIDField()
    version = models.BigIntegerField()
    stamp = models.UUIDField()
    removed = ArrayField(models.BigIntegerField())  # primary keys of entries
    created_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scope_id", "version"], name="index_change_once")
        ]


class Entry(models.Model):
    scope_id = models.UUIDField()
    item_id = models.UUIDField()
    version = models.BigIntegerField()
    kind = models.CharField(max_length=32)
    at = models.DateTimeField()
    utc_offset = models.SmallIntegerField(default=0)  # in minutes; it decides the day of `at`
    group_id = models.UUIDField(null=True)
    position = models.IntegerField()
    confined = models.BooleanField()
    historical = models.BooleanField()
    outline = models.BinaryField(default=b"")  # of a message; see `language.outline`
    # The next six are the fields of `ranking.Analysis`.
    terms = models.BinaryField()
    length = models.IntegerField()
    speaker = models.BinaryField()
    traits = models.IntegerField()
    first_day = models.IntegerField()
    last_day = models.IntegerField()
    # One signed byte for each dimension. Those of a message's sentences follow, if it has several.
    vector = models.BinaryField()
    model = models.IntegerField(db_index=True)  # the embedder's tag, or NO_MODEL
    declined_at = models.DateTimeField(null=True)  # when its store last wanted no vector for it

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["scope_id", "item_id"], name="index_entry_once")
        ]
        indexes = [models.Index(fields=["scope_id", "version", "id"], name="index_entry_since")]
