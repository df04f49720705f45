"""Looks for a marker in every column of every table, whatever schema it is in."""

from django.db import connection as django_connection

_TABLES = """
    SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
    WHERE schemaname NOT IN ('pg_catalog', 'information_schema')
"""


def tables_holding(marker, connection=django_connection):
    """Takes Django's connection or psycopg's. Binary columns are searched as well."""
    found = set()
    needles = [marker.lower(), marker.encode().hex()]
    with connection.cursor() as cursor:
        cursor.execute(_TABLES)
        for (table,) in cursor.fetchall():
            cursor.execute(
                f"SELECT 1 FROM {table} AS t WHERE strpos(lower(t::text), %s) > 0 "
                "OR strpos(t::text, %s) > 0 LIMIT 1",
                needles,
            )
            if cursor.fetchone():
                found.add(table.removeprefix("public."))
    return found
