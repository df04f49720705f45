from django.db import connection


def test_database_speaks_unicode_whatever_the_locale(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('server_encoding'), lower('ÉΩ')")
        assert cursor.fetchone() == ("UTF8", "éω")
