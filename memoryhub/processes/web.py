import os
import socket
from functools import partial
from typing import Any

from django.conf import settings

from memoryhub.errors import StartupError
from memoryhub.processes import heap, models
from memoryhub.processes.lifetime import when_orphaned
from memoryhub.processes.supervisor import Child
from memoryhub.web import metrics

SECONDS_TO_FINISH_REQUESTS = 5


def free_address(host: str, port: int) -> str:
    """The address to bind. granian would share a busy port with another server, so check here."""
    try:
        choices = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(choices, key=lambda choice: choice[0])  # IPv4 first
        socket.create_server(address[:2], family=family).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise StartupError(
            f"Cannot listen on {host} port {port} ({reason}). Choose another --port or --host."
        ) from None
    return str(address[0])


def reachable_host(address: str) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)


def is_listening(address: str, port: int) -> bool:
    try:
        socket.create_connection((reachable_host(address), port), timeout=1).close()
    except OSError:
        return False
    return True


def child_for(address: str, port: int) -> Child:
    return Child("web server", f"{__name__}.run", (address, port))


def run(address: str, port: int) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    metrics.share_between_processes(f"{socket.gethostname()}-{port}")
    Granian(
        "memoryhub.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=settings.WEB_PROCESSES,
        blocking_threads=settings.WEB_THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=SECONDS_TO_FINISH_REQUESTS,
        log_level=LogLevels.warning,
        log_dictconfig=settings.LOGGING | {"loggers": {}},
    ).serve(target_loader=partial(_load, address), wrap_loader=False)


def _load(address: str) -> Any:
    """Runs in each web process."""
    from memoryhub.wsgi import application  # isort: skip (it sets Django up)

    when_orphaned(partial(os._exit, 1))
    if address not in ("127.0.0.1", "::1") and not settings.HOSTS_ARE_CONFIGURED:
        # Opened to a network under names we have not been told.
        settings.ALLOWED_HOSTS.append("*")
    models.load_if_not_shared()
    heap.keep_trimmed()
    return application
