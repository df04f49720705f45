"""Celery's own connections, to local servers whose certificate is made here."""

import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from celery import Celery
from kombu.exceptions import OperationalError

from memoryhub.broker import tls
from memoryhub.errors import StartupError
from tests.support.server import free_port, wait_until

pytestmark = pytest.mark.skipif(
    not (shutil.which("redis-server") and shutil.which("openssl")), reason="needs Redis and OpenSSL"
)
# The host, whether the certificate's issuer is trusted, and whether that should connect.
CASES = [("localhost", True, True), ("localhost", False, False), ("127.0.0.1", True, False)]


@pytest.fixture
def certificate(tmp_path):
    command = "openssl req -x509 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    command += " -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out certificate"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "certificate", tmp_path / "key"


def connects(url):
    address, options = tls.verified(url)
    app = Celery(broker=address, set_as_current=False, fixups=[])
    app.conf.broker_use_ssl = options
    with suppress(OperationalError), app.connection_for_write() as broker:
        return bool(broker.ensure_connection(max_retries=0))
    return False


def test_redis_must_prove_its_name(certificate, installation):
    port, trust = free_port(), f"?ssl_ca_certs={certificate[0]}"
    command = f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    command += " --tls-cert-file certificate --tls-key-file key"
    options = {"cwd": certificate[0].parent, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command.split(), **options) as redis:
        try:
            wait_until(lambda: connects(f"rediss://localhost:{port}{trust}"))
            for host, trusted, expected in CASES:
                assert connects(f"rediss://{host}:{port}{trust * trusted}") == expected
            server = installation({"MEMORYHUB_BROKER_URL": f"rediss://localhost:{port}"})
            server.new_workspace()
            assert "ssl_ca_certs" in server.run("doctor").stdout
        finally:
            redis.terminate()


@pytest.mark.parametrize(("host", "trusted", "expected"), CASES)
def test_amqp_is_spoken_only_to_a_server_that_proves_its_name(certificate, host, trusted, expected):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)

    def first_words():
        with suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as peer:
            return peer.recv(4)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(30)
        heard = pool.submit(first_words)
        trust = f"?ssl_ca_certs={certificate[0]}" * trusted
        connects(f"amqps://{host}:{listener.getsockname()[1]}/{trust}")
        assert (heard.result() == b"AMQP") == expected


@pytest.mark.parametrize("off", ["ssl_cert_reqs=none", "ssl_check_hostname=false"])
def test_verification_cannot_be_turned_off(off):
    with pytest.raises(StartupError, match="ssl_ca_certs=FILE"):
        tls.verified(f"rediss://localhost?{off}")
