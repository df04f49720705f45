"""Web, worker and beat apart, on the system's own PostgreSQL and Redis."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

import psycopg
import pytest
from psycopg import sql

from memoryhub import database
from tests.support.server import answers, free_port, wait_until

DEBIAN_INITDB = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
INITDB = shutil.which("initdb") or DEBIAN_INITDB
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
POOL_MODES = ("session", "transaction", "statement")
PASSWORD = "p@ss 'word/+%"

pytestmark = pytest.mark.skipif(
    not (INITDB and shutil.which("redis-server") and shutil.which("openssl")),
    reason="needs PostgreSQL's server, Redis and OpenSSL installed",
)


@pytest.fixture(scope="module")
def new_database():
    """Makes databases that take a password, TLS only, and give their owner no special rights."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        certificate = (
            "openssl req -x509 -nodes -subj /CN=localhost -keyout server.key -out server.crt"
        )
        subprocess.run([INITDB, "-N", "-U", "admin", "-E", "UTF8", folder], check=True, **options)
        subprocess.run(certificate.split(), check=True, **options)
        rules = "local all admin trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"
        Path(folder, "pg_hba.conf").write_text(rules)
        postgres = Path(INITDB).resolve().with_name("postgres")
        command = [postgres, "-D", folder, "-k", folder, "-h", "127.0.0.1", "-p", str(port), "-lF"]

        def connect():
            with suppress(psycopg.OperationalError):
                address = {"host": folder, "port": port, "user": "admin", "dbname": "postgres"}
                return psycopg.connect(**address, autocommit=True)

        def create(name, options="OWNER app"):
            admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
            login = f"app:{quote(PASSWORD, safe='')}"
            return f"postgresql://{login}@127.0.0.1:{port}/{name}?sslmode=require"

        create.as_superuser = lambda commands: admin.execute(commands)

        with subprocess.Popen(command, **options) as process:
            try:
                with wait_until(connect) as admin:
                    admin.execute(sql.SQL("CREATE ROLE app LOGIN PASSWORD {}").format(PASSWORD))
                    yield create
            finally:
                process.terminate()


@pytest.fixture
def redis(tmp_path):
    """A Redis port, and a function that starts the server on it."""
    port, processes = free_port(), []
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    options = {"cwd": tmp_path, "stdout": subprocess.DEVNULL}
    yield port, lambda: processes.append(subprocess.Popen(command, **options))
    for process in processes:
        process.terminate()
        process.wait()


def test_two_web_processes_and_two_workers_agree(installation, new_database, redis, take_turn):
    redis_port, start_redis = redis
    environment = {
        "MEMORYHUB_DATABASE_URL": new_database("shared"),
        "MEMORYHUB_BROKER_URL": f"redis://127.0.0.1:{redis_port}",
        "MEMORYHUB_SECRET_KEY": "shared by every machine",
    }
    machines = [installation(environment), installation(environment)]
    for machine in machines:
        machine.spawn("web", "--port", str(machine.port))
        machine.spawn("worker", "--queue", "default")
    machines[0].spawn("beat")
    key = machines[0].new_workspace().key
    wait_until(lambda: all(answers(f"{machine.url}/readyz") for machine in machines))
    one, other = (machine.client(key) for machine in machines)
    one.post("/agents", json={"slug": "support", "name": "Support"}).raise_for_status()

    def found(api, word):
        response = api.post("/agents/support/search", json={"user": "ada", "query": word})
        return any(word in item["text"] for item in response.json()["results"])

    # The broker is not up yet: the write is kept, and handled once it is.
    turn = {"user": "ada", "thread": "t", "messages": [{"role": "user", "content": "I keep bees."}]}
    assert one.post("/agents/support/messages", json=turn).status_code == 202
    start_redis()
    wait_until(lambda: found(other, "bees"), 90)

    take_turn(other, "I play the oboe.")
    assert found(one, "oboe")
    assert found(other, "oboe")
    one.post("/agents/support/forget", json={"user": "ada"}).raise_for_status()
    assert not found(other, "oboe")


def test_moving_from_the_embedded_database(installation, new_database, take_turn, tmp_path):
    embedded = installation()
    external = installation({"MEMORYHUB_DATABASE_URL": new_database("moved")})
    key = embedded.new_workspace().key

    assert embedded.run("backup", tmp_path / "before").stderr == ""
    assert external.run("restore", tmp_path / "before").stderr == ""
    external.start()

    api = external.client(key)
    api.post("/agents", json={"slug": "support", "name": "Support"}).raise_for_status()
    take_turn(api, "The queues are in this database too.")
    assert external.run("backup", tmp_path / "after").stderr == ""
    report = external.run("doctor", "--json").stdout
    assert "word" not in re.sub(r"keyword|people's words", "", report)  # the password, in any form


@pytest.mark.parametrize(
    ("name", "options", "told"),
    [
        ("latin", "OWNER app ENCODING 'LATIN1' LOCALE 'C'", "encoding is LATIN1"),
        ("borrowed", "OWNER admin", "ALTER DATABASE borrowed OWNER TO app"),
    ],
)
def test_an_unsuitable_database_gets_one_line(installation, new_database, name, options, told):
    server = installation({"MEMORYHUB_DATABASE_URL": new_database(name, options)})
    (line,) = server.run("beat").stderr.splitlines()
    assert told in line


@pytest.mark.parametrize(("name", "locale"), [("ascii", "C"), ("unicode", "C.UTF-8")])
def test_a_locale_that_knows_only_ascii_is_noticed(new_database, monkeypatch, name, locale):
    url = new_database(name, f"OWNER app LOCALE '{locale}'")
    monkeypatch.setattr(database, "parameters", lambda: {"conninfo": url})
    assert database.folds_case_beyond_ascii() == (name == "unicode")


@pytest.fixture
def pooled(new_database):
    """The URL of one database through PgBouncer, in the mode that is filled in."""
    if not PGBOUNCER:
        pytest.skip("needs PgBouncer installed")
    direct, port = urlsplit(new_database("pooled")), free_port()
    target = f"host=127.0.0.1 port={direct.port} dbname=pooled"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "users").write_text(f'"app" "{PASSWORD}"\n')
        Path(folder, "pgbouncer.ini").write_text(
            "[databases]\n"
            + "".join(f"{mode} = {target} pool_mode={mode}\n" for mode in POOL_MODES)
            + f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = plain\nauth_file = users\nserver_tls_sslmode = require\n"
            "default_pool_size = 60\n"
        )
        options = {"cwd": folder, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        url = f"postgresql://app:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/{{}}"

        def connects():
            with suppress(psycopg.OperationalError), psycopg.connect(url.format("session")):
                return True

        with subprocess.Popen([PGBOUNCER, "pgbouncer.ini"], **options) as process:
            try:
                wait_until(connects)
                yield url
            finally:
                process.terminate()


def test_a_pooler_must_keep_sessions(installation, pooled, take_turn):
    refused = installation({"MEMORYHUB_DATABASE_URL": pooled.format("transaction")})
    (line,) = refused.run("serve", "--port", str(refused.port)).stderr.splitlines()
    assert "pool_mode = session" in line
    doctor = installation({"MEMORYHUB_DATABASE_URL": pooled.format("statement")}).run("doctor")
    assert (doctor.returncode, "pool_mode = session" in doctor.stdout) == (1, True)

    server = installation({"MEMORYHUB_DATABASE_URL": pooled.format("session")})
    server.start()
    api = server.new_workspace().api
    api.post("/agents", json={"slug": "support", "name": "Support"}).raise_for_status()
    take_turn(api, "I keep bees.")


def test_doctor_fails_a_database_that_logs_values_and_its_fix_works(installation, new_database):
    server = installation({"MEMORYHUB_DATABASE_URL": new_database("chatty")})
    new_database.as_superuser("ALTER DATABASE chatty SET log_min_duration_statement = 500")

    def finding():
        checks = json.loads(server.run("doctor", "--json").stdout)["checks"]
        return next(check for check in checks if check["name"] == "database_log")

    failed = finding()
    assert failed["status"] == "failed"
    assert "log_min_duration_statement" in failed["detail"]
    new_database.as_superuser(failed["fix"].partition("run: ")[2])
    assert finding()["status"] == "ok"
