"""A backup is one .tar.gz: a manifest, the secret key, the database as SQL, the stored files."""

import io
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from apps.audit import ledger
from apps.audit.models import LedgerEntry
from apps.privacy.services import replaying
from apps.workspaces.models import Login, Role, Workspace
from memoryhub import database, environment, home, sealing
from memoryhub.errors import StartupError
from memoryhub.postgres import programs

FORMAT = 1
MANIFEST, DUMP, FILES = "manifest.json", "database.sql", "files/"
EMPTY_THE_DATABASE = "DROP SCHEMA IF EXISTS public, pgmq CASCADE; CREATE SCHEMA public"
# pg_dump always writes this line, and servers older than 17 refuse it.
NEWER_SETTING = b"SET transaction_timeout = 0;\n"
HEADER_BYTES = 1024


def create(target: Path) -> int:
    """Write a backup, whole or not at all, and return the number of stored files in it."""
    with (
        sealing.scratch_file() as dump,
        tempfile.NamedTemporaryFile(dir=target.parent) as draft,
    ):
        options = ["--no-owner", "--no-privileges", "--exclude-table-data=pgmq.q_*"]
        options += ["--exclude-table-data=django_session"]  # each row is a live login's cookie
        _run("pg_dump", options, stdout=dump)

        manifest = {"format": FORMAT, "created_at": timezone.now().isoformat()}
        count = 0
        with (
            sealing.writing(draft) as out,
            tarfile.open(fileobj=out, mode="w:gz", compresslevel=3) as archive,
        ):
            _add(archive, MANIFEST, io.BytesIO(json.dumps(manifest).encode()))
            _add(archive, home.SECRET_KEY_FILE, io.BytesIO(settings.SECRET_KEY.encode()))
            _add(archive, DUMP, dump)
            for name in _stored_files():
                # A file can be erased between being listed and being opened.
                with suppress(FileNotFoundError), default_storage.open(name) as file:
                    _add(archive, FILES + name, file)
                    count += 1
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(target)
        Path(draft.name).touch()  # For the context manager to remove.
    return count


def restore(source: Path, *, overwrite: bool) -> int:
    """Replace this installation's data with a backup's, and return the number of stored files."""
    _check_target(overwrite)
    with sealing.reading(source) as file:
        return _load(file, _verify(source, file))


def _load(file: IO[bytes], secret_key: str) -> int:
    file.seek(0)
    with _ledger_errors():
        ledger.check_files()
        with suppress(DatabaseError):  # it may be empty, older or broken
            ledger.write_missing_files()
    database.disconnect()
    if environment.text("SECRET_KEY") not in ("", secret_key):
        raise StartupError(
            "MEMORYHUB_SECRET_KEY differs from the key in the backup, which its data depends on. "
            "Unset it, or set it to the backup's secret_key."
        )
    with tarfile.open(fileobj=file) as archive, sealing.scratch_file() as dump:
        statements = _member(archive, DUMP)
        dump.write(statements.read(HEADER_BYTES).replace(NEWER_SETTING, b"", 1))
        shutil.copyfileobj(statements, dump)
        dump.seek(0)
        options = ["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        options += ["--command=SET client_min_messages = error", f"--command={EMPTY_THE_DATABASE}"]
        _run("psql", [*options, "--file=-"], stdin=dump, stdout=subprocess.DEVNULL)
        (settings.DATA_DIR / home.SECRET_KEY_FILE).touch(mode=0o600)
        (settings.DATA_DIR / home.SECRET_KEY_FILE).write_text(secret_key)
        settings.SECRET_KEY = secret_key  # the ledger's hashes and the holds depend on it

        for name in list(_stored_files()):
            default_storage.delete(name)
        names = [name for name in archive.getnames() if name.startswith(FILES)]
        for name in names:
            default_storage.save(name.removeprefix(FILES), File(_member(archive, name)))
    database.migrate()
    return len(names)


def apply_ledger(*, restore_erased: bool = False) -> int:
    """Make the erasures and revocations that the database has not seen, and count them."""
    try:
        with _ledger_errors():
            return replaying.catch_up(restore_erased=restore_erased)
    finally:
        database.disconnect()


def workspaces_without_admin() -> list[UUID]:
    real = Workspace.objects.exclude(id=Workspace.BIN_ID)
    return list(real.exclude(members__role=Role.ADMIN).values_list("id", flat=True))


def logins_without_password() -> list[str]:
    found = Login.objects.filter(password__startswith=UNUSABLE_PASSWORD_PREFIX).order_by("email")
    changed = LedgerEntry.objects.filter(kind=ledger.Kind.PASSWORD).values_list("ids__0")
    return list(found.filter(id__in=changed).values_list("email", flat=True))


@contextmanager
def _ledger_errors() -> Iterator[None]:
    try:
        yield
    except ledger.Unreadable as error:
        raise StartupError(
            f"Cannot use the ledger of erasures ({error}). Without it, erased data could come back."
        ) from None


def _check_target(overwrite: bool) -> None:
    with database.connect() as connection:
        in_use = connection.execute(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid() "
            "AND backend_start < now() - interval '2 seconds'"  # not our own, just closed
        ).rowcount
    if in_use:
        raise StartupError("The database is in use. Stop every memoryhub process first.")
    if not overwrite and (database.has_tables() or any(_stored_files())):
        raise StartupError("This installation already has data. Add --force to replace all of it.")


def _verify(source: Path, file: IO[bytes]) -> str:
    """Read the whole backup before anything is replaced, and return its secret key."""
    try:
        with tarfile.open(fileobj=file, mode="r:gz") as archive:
            manifest = json.load(_member(archive, MANIFEST))
            if manifest["format"] != FORMAT:
                raise StartupError(f"{source} was made by a newer memoryhub. Upgrade first.")
            secret_key = _member(archive, home.SECRET_KEY_FILE).read().decode()
            archive.getmember(DUMP)
            for member in archive:
                if not member.isfile() or {"", ".."} & set(member.name.split("/")):
                    raise ValueError(member.name)
            while archive.fileobj.read(2**20):  # gzip checks its checksum at the very end.
                pass
    except (tarfile.TarError, zlib.error, EOFError, OSError, KeyError, TypeError, ValueError):
        raise StartupError(f"{source} is damaged, or is not a memoryhub backup.") from None
    return secret_key


def _member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    file = archive.extractfile(name)
    if file is None:
        raise KeyError(name)
    return file


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    file.seek(0, os.SEEK_END)
    entry.size, entry.mode, entry.mtime = file.tell(), 0o600, int(timezone.now().timestamp())
    file.seek(0)
    archive.addfile(entry, file)


def _stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in (name for name in folders if folder + name != ledger.STORAGE):
        yield from _stored_files(f"{folder}{name}/")


def _run(program: str, options: list[str], **streams: Any) -> None:
    parameters = database.parameters()
    password = parameters.pop("password", None)  # Kept out of the process list.
    result = subprocess.run(
        [_find(program), *options, f"--dbname={make_conninfo(**parameters)}"],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        stderr=subprocess.PIPE,
        **streams,
    )
    if result.returncode:
        reason = result.stderr.decode(errors="replace").partition("\n")[0]
        raise StartupError(f"{program} failed, and nothing was changed: {reason}")


def _find(program: str) -> str:
    """The bundled programs have no TLS, so an external database gets the system's if they do."""
    if not settings.DATABASE_IS_EMBEDDED and (system := shutil.which(program)):
        output = subprocess.run([system, "--version"], capture_output=True, text=True).stdout
        version = re.search(r"\d+", output)
        with database.connect() as connection:
            if version and int(version[0]) >= connection.info.server_version // 10_000:
                return system
    return str(programs.installed(program))
