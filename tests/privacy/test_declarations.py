"""Erasure, retention and export follow the declarations, so those must cover every table."""

import re

from django.apps import apps
from django.db import connection, models

from apps.core import registry
from apps.core.registry import Owner
from apps.privacy import tables
from apps.transfer.services import layout

DECLARED = {table.model for table in registry.tables}

# Django's list of migrations, and the broker's queues, whose messages are task names and job ids.
WITHOUT_A_MODEL = re.compile(r"public\.django_migrations|pgmq\..+")


def test_every_model_is_declared_or_exempted():
    unaccounted = set(apps.get_models()) - DECLARED - set(registry.exemptions)
    assert not unaccounted, "Declare each in its app's stores.py."
    assert not DECLARED & set(registry.exemptions)


def test_every_table_has_a_model_or_is_known(db):
    modelled = {f"public.{m._meta.db_table}" for m in apps.get_models(include_auto_created=True)}
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT schemaname || '.' || tablename FROM pg_tables "
            "WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
        )
        found = {name for (name,) in cursor.fetchall()}
    assert {name for name in found - modelled if not WITHOUT_A_MODEL.fullmatch(name)} == set()


def test_a_model_that_goes_with_a_persons_row_is_declared_as_theirs():
    for table in tables.owned_by(Owner.SUBJECT):
        for link in tables.links_to(table.model, models.CASCADE):
            assert tables.is_personal(link.model), link


def test_no_link_can_stop_an_erasure():
    for model in DECLARED:
        for rule in (models.PROTECT, models.RESTRICT, models.DO_NOTHING):
            assert list(tables.links_to(model, rule)) == []


def test_every_per_user_store_expires_or_goes_with_one_that_does():
    expiring = {table.model for table, _ in tables.expiring()}
    for table in tables.owned_by(Owner.SUBJECT):
        if table.exported and table.store not in ("users", "linked_identities"):
            parents = {
                column.related_model
                for column in table.model._meta.fields
                if column.is_relation and column.remote_field.on_delete is models.CASCADE
            }
            assert table.expires or parents & expiring, table.store


def test_exported_stores_have_names_of_their_own_and_follow_their_parents():
    exported = layout.exported_tables()
    assert len({table.store for table in exported}) == len(exported)
    for owner in Owner:
        own = [table for table in exported if table.owner is owner]
        for place, table in enumerate(own):
            later = {each.model for each in own[place + 1 :]}
            assert not later & {c.related_model for c in layout.columns(table).values()}, (
                table.store
            )


def test_exported_rows_link_to_each_other_only_by_foreign_keys():
    """Import gives rows new ids, and could not follow any other kind of link."""
    for table in layout.exported_tables():
        for name, column in layout.columns(table).items():
            if isinstance(getattr(column, "base_field", column), models.UUIDField):
                assert name in ("id", "job_id", "author_id", "actor_id", "via"), column
