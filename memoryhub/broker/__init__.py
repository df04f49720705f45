"""The default Celery broker: pgmq queues in the application's own database."""

# Parsing has a queue and a worker of its own, so a stuck document never holds up learning.
QUEUES = ("default", "parsing")
PERIODIC_HEADER = "periodic"
