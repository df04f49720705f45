from celery import shared_task
from django.db import connection

PING_CHANNEL = "memoryhub_ping"


@shared_task(name="broker.ping")
def ping(token: str) -> None:
    """Answer `memoryhub doctor`, through the database since tasks keep no results."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, %s)", [PING_CHANNEL, token])
