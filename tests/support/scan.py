"""Looks for a marker in every column of every table, whatever schema it is in."""

from django.db import connection as django_connection

_TABLES = """
    SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
    WHERE schemaname NOT IN ('pg_catalog', 'information_schema')
"""
_SEARCH = """
    SELECT '{table}' WHERE EXISTS (
        SELECT FROM {table} AS t
        WHERE strpos(lower(t::text), %(text)s) > 0 OR strpos(t::text, %(bytes)s) > 0
    )
"""


def tables_holding(marker, connection=django_connection):
    """Takes Django's connection or psycopg's. Binary columns are searched as well."""
    needles = {"text": marker.lower(), "bytes": marker.encode().hex()}
    with connection.cursor() as cursor:
        cursor.execute(_TABLES)
        searches = [_SEARCH.format(table=table) for (table,) in cursor.fetchall()]
        cursor.execute(" UNION ALL ".join(searches), needles)
        return {table.removeprefix("public.") for (table,) in cursor.fetchall()}
