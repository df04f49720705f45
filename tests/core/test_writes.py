from contextlib import suppress
from datetime import datetime, timedelta, timezone
from uuid import uuid4

import pytest
from django.db import DataError, IntegrityError, connection, transaction

from apps.core import writes
from apps.core.models import IdempotencyRecord

pytestmark = pytest.mark.django_db


def record(key, **more):
    return IdempotencyRecord(workspace_id=uuid4(), key_digest=key, status=200, **more)


def stored():
    return dict(IdempotencyRecord.objects.values_list("key_digest", "status"))


def test_rows_go_in_one_statement_and_come_back_as_they_were(django_assert_num_queries):
    far_east = datetime(2024, 2, 29, 1, 2, 3, 4, timezone(timedelta(hours=23)))
    first = record('a "b" \\ %s 🙂', answer=b"\0\xff", refers_to=[uuid4()], created_at=far_east)

    with django_assert_num_queries(1), writes.together(savepoint=False):
        writes.insert(first)
        writes.insert(record("second"), record("third"))

    back = IdempotencyRecord.objects.get(id=first.id)
    assert (back.key_digest, back.created_at) == (first.key_digest, far_east)
    assert (bytes(back.answer), back.refers_to) == (first.answer, first.refers_to)
    assert len(stored()) == 3


def test_each_statement_sees_the_writes_before_it():
    with writes.together():
        writes.insert(row := record("a"))
        row.key_digest, row.status = "b", 201
        writes.update(row, ["key_digest"])
        writes.insert(record("a"))
        assert stored() == {"a": 200, "b": 200}


def test_a_savepoint_takes_back_only_its_own_writes():
    with writes.together():
        writes.insert(record("before"))
        with suppress(DataError), transaction.atomic():
            writes.insert(record("inside"))
            connection.cursor().execute("SELECT 1 / 0")
        writes.insert(record("after"))

    assert stored().keys() == {"before", "after"}


def test_a_broken_constraint_undoes_the_whole_block():
    with pytest.raises(IntegrityError), writes.together():
        writes.insert(record("other"), record("same"), record("same"))

    assert stored() == {}
