"""Turns the settings for the database, files and broker into what Django and Celery expect."""

from pathlib import Path
from typing import Any

from memoryhub.environment import require_extra

_FOLDER = "django.core.files.storage.FileSystemStorage"


def database(parameters: dict[str, Any], pool_size: int) -> dict[str, Any]:
    options: dict[str, Any] = parameters | {"prepare_threshold": 1}  # for apps.core.statements
    if pool_size:
        options["pool"] = {"min_size": 1, "max_size": pool_size, "timeout": 10}
        options["pool"]["max_idle"] = 5  # seconds; each connection takes megabytes of PostgreSQL's
    return {
        "ENGINE": "memoryhub.backend",
        "NAME": options.pop("dbname"),
        "USER": options.pop("user", ""),
        "PASSWORD": options.pop("password", ""),
        "HOST": options.pop("host", ""),
        "PORT": options.pop("port", ""),
        "OPTIONS": options,
    }


def storages(
    ledger_folder: Path, bucket: dict[str, Any], *, ledger_in_bucket: bool
) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {
        "default": {"BACKEND": _FOLDER},
        "ledger": {
            "BACKEND": _FOLDER,
            "OPTIONS": {"location": ledger_folder, "allow_overwrite": True},
        },
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
    if bucket["bucket_name"]:
        require_extra("S3_BUCKET", extra="s3", module="storages")
        options = bucket | {"file_overwrite": False, "max_memory_size": 2**20}
        found["default"] = {"BACKEND": "memoryhub.s3.Storage", "OPTIONS": options}
        if ledger_in_bucket:
            beside = {
                "location": f"{bucket['location']}/ledger".lstrip("/"),
                "file_overwrite": True,
            }
            found["ledger"] = found["default"] | {"OPTIONS": options | beside}
    return found


def transport_options(broker_url: str, priorities: list[int]) -> dict[str, Any]:
    options: dict[str, Any] = {
        "visibility_timeout": 600,  # A task that a killed worker had taken comes back after this.
        "max_retries": 0,  # A request never waits for the broker: the sweep sends its job later.
    }
    if not broker_url:
        options["use_notify"] = True
    elif broker_url.startswith("redis"):
        require_extra("BROKER_URL", extra="redis", module="redis")
        options |= {"socket_connect_timeout": 1, "socket_timeout": 5, "priority_steps": priorities}
    return options
