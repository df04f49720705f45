"""The default Celery broker: pgmq queues in the application's own database."""

# Each has workers of its own, so neither an import nor a stuck document holds up a live turn.
QUEUES = ("default", "bulk", "parsing")
PERIODIC_HEADER = "periodic"
