"""Read entries in bulk. PostgreSQL packs them, so that Python never touches a single row."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

import numpy as np

from apps.core import statements
from apps.index.ranking import sentences
from apps.index.ranking.shelf import RECORD, Batch

PAGE = 2000  # of passages, as many as PostgreSQL sorts within its default work_mem

# The first aggregate is `shelf.RECORD`. All of them see a group's rows in the same order.
_PAGE = rf"""
    SELECT kind,
        string_agg(
            int8send(id) || uuid_send(item_id)
            || uuid_send(coalesce(group_id, '00000000-0000-0000-0000-000000000000'))
            || int4send(position) || int2send(utc_offset)
            || int4send(
                (at AT TIME ZONE 'UTC' + utc_offset * interval '1 minute')::date - '0001-01-01' + 1
            )
            || int4send(first_day) || int4send(last_day) || int4send(length)
            || int4send(octet_length(terms) / 4)
            || int2send((octet_length(sentences) / {sentences.BYTES})::int2)
            || int4send(traits)
            || substring(speaker || '\x00000000'::bytea FOR 4)
            || boolsend(confined) || boolsend(historical) || boolsend(model = %(model)s),
            ''
        ),
        string_agg(terms, ''),
        coalesce(string_agg(substring(vector FOR %(width)s::int), '')
            FILTER (WHERE model = %(model)s), ''),
        string_agg(sentences, ''),
        coalesce(array_agg(DISTINCT speaker) FILTER (WHERE speaker <> ''), '{{}}'),
        max(ARRAY[version, id])
    FROM (
        SELECT *, CASE WHEN model = %(model)s THEN substring(vector FROM %(width)s::int + 1)
            ELSE '' END AS sentences
        FROM index_entry
        WHERE scope_id = %(scope)s AND (version, id) > (%(version)s, %(id)s)
            AND %(kind)s IN ('', kind)
        ORDER BY version, id LIMIT {PAGE}
    ) AS page
    GROUP BY kind
"""


def entries_since(
    scope_id: UUID, version: int, model: int | None, dimensions: int, only_kind: str
) -> Iterator[tuple[str, Batch]]:
    """Batches, each of one kind, of what was written after `version`, with `model`'s vectors."""
    params: dict[str, Any] = {
        "scope": scope_id,
        "model": model or -1,
        "kind": only_kind,
        "width": dimensions,
    }
    after = [version + 1, 0]
    while True:
        rows = statements.run(_PAGE, {**params, "version": after[0], "id": after[1]})
        count = 0
        for kind, packed, terms, vectors, of_sentences, signatures, last in rows:
            records = np.frombuffer(packed, RECORD)
            codes = np.frombuffer(vectors, np.int8).reshape(records["has_vector"].sum(), dimensions)
            yield kind, Batch(records, np.frombuffer(terms, ">u4"), codes, signatures, of_sentences)
            count += len(records)
            after = max(after, last)
        if count < PAGE:
            return
