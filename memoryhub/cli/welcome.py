"""What `memoryhub serve` prints when it is up."""

from django.conf import settings


def create_first_login() -> None:
    return None


def banner(address: str, port: int, first_login: None) -> str:
    return f"memoryhub is running at http://{address}:{port} on {settings.DATA_DIR}"
