"""`memoryhub serve` as an operator meets it, with real processes."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import httpx
import psutil
import psycopg
import pytest

from memoryhub.postgres import Cluster
from tests.support.server import answers, wait_until


def are_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_ready(server):
    return answers(f"{server.url}/readyz")


@pytest.fixture
def running(installation):
    server = installation()
    server.start()
    server.api = server.new_workspace().api
    server.api.post("/agents", json={"slug": "support", "name": "Support"}).raise_for_status()
    return server


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_first_start_prints_what_works_and_ctrl_c_leaves_nothing(installation, tmp_path):
    server = installation({"LANG": "C", "LC_ALL": "C"}, home=tmp_path / "my data")
    server.start()
    curl = wait_until(lambda: re.search(r"^ *(curl .*)$", server.log, re.M))[1]
    key = re.search(r"mh_\S+", server.log)[0]

    answer = subprocess.run(curl, shell=True, capture_output=True, check=True)
    assert "job" in json.loads(answer.stdout)

    processes = server.processes()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0
    assert are_gone(processes)

    printed = len(server.log)
    server.start()
    assert server.client(key).get("/agents/assistant").status_code == 200
    assert key not in server.log[printed:]
    assert "Traceback" not in server.log


def test_a_restart_works_after_kill_9(running, take_turn):
    children = [p for p in running.processes()[1:] if p.name() != "postgres"]
    running.process.kill()
    running.process.wait()
    wait_until(lambda: are_gone(children))
    running.start()
    take_turn(running.api, "After the supervisor was killed.")

    postgres = psutil.Process(Cluster(running.home).pid())
    kill([*running.processes(), postgres, *postgres.children()])
    running.process.wait()
    wait_until(lambda: not is_ready(running))
    running.start()
    take_turn(running.api, "After everything was killed.")


def test_whatever_dies_is_restarted(running, take_turn):
    children = [p for p in running.processes()[0].children() if p.name() != "postgres"]
    kill(children)
    wait_until(lambda: running.log.count("restarting") == len(children) and is_ready(running))
    take_turn(running.api, "After the children were killed.")

    running.process.send_signal(signal.SIGSTOP)  # Keeps the database down for a while.
    try:
        cluster = Cluster(running.home)
        os.kill(cluster.pid(), signal.SIGKILL)
        wait_until(lambda: not cluster.is_running())
        for response in [running.api.get("/agents"), httpx.get(f"{running.url}/readyz")]:
            assert response.status_code == 503
            assert int(response.headers["Retry-After"]) > 0
        assert httpx.get(f"{running.url}/healthz").status_code == 200
    finally:
        running.process.send_signal(signal.SIGCONT)
    wait_until(lambda: is_ready(running))
    take_turn(running.api, "After the database was killed.")


def test_doctor_reports_on_a_running_server(server):
    result = server.run("doctor", "--json")

    report = json.loads(result.stdout)
    assert result.returncode == 0
    statuses = {check["name"]: check["status"] for check in report["checks"]}
    assert {statuses[name] for name in ["database", "broker", "worker", "language_model"]} == {"ok"}
    psycopg.connect(report["database_url"]).close()


def test_djangos_commands_run_without_a_checkout(server):
    email = server.new_workspace().email
    script = f"print(Login.objects.filter(email={email!r}).count())"
    assert server.run("manage", "shell", "-v", "0", "-c", script).stdout == "1\n"


def test_a_body_of_unknown_length_is_read(server):
    response = server.new_workspace().api.post(
        "/agents",
        content=iter([b'{"slug": "chunked",', b' "name": "Chunked"}']),
        headers={"Content-Type": "application/json"},
    )
    assert response.status_code == 201


def assert_one_line(result, text):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert text in line
    assert "hunter2" not in line


def test_a_second_server_on_one_folder_is_refused(server):
    assert_one_line(server.run("serve"), "already running")


def test_a_busy_port_gets_one_line(installation):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        port = str(other.getsockname()[1])
        assert_one_line(installation().run("serve", "--port", port), f"port {port}")


def test_an_unwritable_folder_gets_one_line(installation, tmp_path):
    (tmp_path / "file").touch()
    assert_one_line(installation(home=tmp_path / "file/home").run("serve"), "MEMORYHUB_HOME")


def test_a_malformed_setting_gets_one_line(installation):
    server = installation({"MEMORYHUB_WEB_THREADS": "many"})
    assert_one_line(server.run("serve"), "MEMORYHUB_WEB_THREADS must be")


def test_an_unreachable_database_gets_one_line_and_fails_the_doctor(installation, tmp_path):
    server = installation({"MEMORYHUB_DATABASE_URL": f"postgresql://u:hunter2@/d?host={tmp_path}"})
    assert_one_line(server.run("serve", "--port", str(server.port)), "Cannot reach the database")

    doctor = server.run("doctor", "--json")
    assert doctor.returncode == 1
    assert json.loads(doctor.stdout)["ok"] is False
    assert "hunter2" not in doctor.stdout


def test_init_explains_a_bad_email(server):
    result = server.run("init", "--workspace", "W", "--email", "nope", "--password", "hunter2!x")
    assert_one_line(result, "email")
