from contextlib import ExitStack

import psycopg
import pytest
from django.db import connection

from memoryhub.postgres import Cluster


def test_database_speaks_unicode_whatever_the_locale(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('server_encoding'), lower('ÉΩ')")
        assert cursor.fetchone() == ("UTF8", "éω")


def test_an_awkward_private_folder_works_and_stays_private(tmp_path):
    home = tmp_path / "it's a folder, with spaces" / ("é" * 80)
    home.mkdir(parents=True)
    home.parent.chmod(0o700)
    modes = [folder.stat().st_mode for folder in [home, *home.parents]]
    cluster = Cluster(home, durable=False)

    with cluster.running(), psycopg.connect(**cluster.connection_parameters()) as session:
        assert session.execute("SHOW listen_addresses").fetchone() == ("",)
        with pytest.raises(psycopg.DataError):
            session.execute("SELECT 'a-private-value'::int")

    assert "a-private-value" not in cluster.log_path.read_text()
    assert [folder.stat().st_mode for folder in [home, *home.parents]] == modes


def test_the_last_user_stops_the_server(tmp_path):
    first, second = Cluster(tmp_path, durable=False), Cluster(tmp_path, durable=False)
    with ExitStack() as later:
        with first.running():
            later.enter_context(second.running())
        assert second.is_running()
    assert not first.is_running()
