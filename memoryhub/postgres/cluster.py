import hashlib
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from memoryhub import locks
from memoryhub.errors import StartupError
from memoryhub.postgres import programs

NAME = "memoryhub"  # of both the role and the database
SOCKET = ".s.PGSQL.5432"
# A socket's path holds about 100 bytes, and libpq reads a comma as a list of hosts.
USABLE_SOCKET_FOLDER = re.compile(r"[\w./-]{1,85}", re.ASCII)
PATIENCE_SECONDS = 120
LOG_BYTES_KEPT = 5 * 2**20

SERVER_SETTINGS = {
    "listen_addresses": "",
    # Inside the cluster's own private folder, which is what makes trust authentication safe.
    "unix_socket_directories": ".",
    "max_connections": "200",
    "shared_buffers": "64MB",  # The system caches the same files, and gives that memory back.
    "io_method": "sync",
    "jit": "off",
    "random_page_cost": "1.1",  # The default is for spinning disks, and favours scanning a table.
    # Even a terse error can quote a value, so only what stops a session or the server is logged.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}
THROWAWAY_SETTINGS = {"fsync": "off", "full_page_writes": "off", "synchronous_commit": "off"}


class Cluster:
    """The cluster in a data folder. Any number of processes may use it; the last one stops it."""

    def __init__(self, home: Path, *, durable: bool = True) -> None:
        self.folder = home / "postgres"
        self.log_path = home / "postgres.log"
        self._durable = durable
        # The server's processes inherit this lock, so it is held exactly while one is alive.
        self._server_lock = home / "postgres.lock"
        self._users_lock = home / "postgres-users.lock"
        self._process: subprocess.Popen[bytes] | None = None

    def connection_parameters(self) -> dict[str, str]:
        return {"host": str(self._socket_folder()), "port": "5432", "user": NAME, "dbname": NAME}

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with locks.shared_lock(self._users_lock):
                self.start()
                yield
        finally:
            if last_user := locks.try_lock(self._users_lock):
                with last_user:
                    self._stop()

    def start(self) -> None:
        """Return once the server accepts connections, launching it if nobody else has."""
        launched = False
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_ready():
            lock = locks.try_lock(self._server_lock)
            if (lock and launched) or time.monotonic() > deadline:
                if lock:
                    lock.close()
                raise StartupError(f"The embedded database did not start. See {self.log_path}.")
            if lock:
                with lock:
                    self._launch(lock)
                launched = True
            time.sleep(0.02)

    def is_running(self) -> bool:
        if self._process:
            self._process.poll()  # Reaps a server that has died.
        return locks.is_locked(self._server_lock)

    def _is_ready(self) -> bool:
        if self._pid_file()[7:8] != ["ready"]:
            return False
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._socket_folder() / SOCKET)) == 0

    def pid(self) -> int | None:
        lines = self._pid_file()
        return int(lines[0]) if lines and self.is_running() else None

    def _launch(self, lock: IO[str]) -> None:
        oversized = self.log_path.exists() and self.log_path.stat().st_size > LOG_BYTES_KEPT
        with self.log_path.open("w" if oversized else "a") as log:
            if not self.folder.exists():
                self._create(log)
            # Left by a server that was killed. Its process id may be someone else's by now.
            for leftover in ("postmaster.pid", f"{SOCKET}.lock"):
                (self.folder / leftover).unlink(missing_ok=True)
            settings = SERVER_SETTINGS | ({} if self._durable else THROWAWAY_SETTINGS)
            options = [f"--{name}={value}" for name, value in settings.items()]
            self._process = subprocess.Popen(
                **programs.server_command("postgres", self.folder, *options),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,  # Ctrl-C must reach its users first.
            )

    def _create(self, log: IO[str]) -> None:
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        initdb = [f"--username={NAME}", "--auth=trust", "--encoding=UTF8", "--no-instructions"]
        initdb += ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        single_user = ["--single", "postgres"]
        if not self._durable:
            initdb.append("--no-sync")
            single_user.insert(1, "-F")
        for program, arguments, commands in [
            ("initdb", initdb, ""),
            ("postgres", single_user, f"CREATE DATABASE {NAME}\n"),
        ]:
            step = subprocess.run(
                **programs.server_command(program, draft, *arguments),
                input=commands.encode(),
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
            if step.returncode:
                raise StartupError(f"Could not create the embedded database. See {self.log_path}.")
        draft.rename(self.folder)

    def _stop(self) -> None:
        if pid := self.pid():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGINT)  # PostgreSQL's "fast" shutdown
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(0.02)
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
        if (link := self._socket_folder()) != self.folder:
            link.unlink(missing_ok=True)

    def _pid_file(self) -> list[str]:
        try:
            content = (self.folder / "postmaster.pid").read_text(errors="replace")
        except FileNotFoundError:
            return []
        except PermissionError:
            raise StartupError(
                f"{self.folder} belongs to another user. Run memoryhub as that user."
            ) from None
        return [line.strip() for line in content.splitlines()]

    def _socket_folder(self) -> Path:
        if USABLE_SOCKET_FOLDER.fullmatch(str(self.folder)):
            return self.folder
        link = programs.scratch_folder() / hashlib.sha256(bytes(self.folder)).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(self.folder)
        return link
