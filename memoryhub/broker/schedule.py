"""The tasks that Celery beat sends, and how many seconds apart."""

from typing import Any

PERIODIC_TASKS: dict[str, dict[str, Any]] = {
    "sweep-jobs": {"task": "core.sweep_jobs", "schedule": 5},
    "queue-reviews": {"task": "learning.queue_reviews", "schedule": 20, "options": {"expires": 20}},
    "queue-curation": {"task": "learning.queue_curation", "schedule": 900},
    "prune-jobs": {"task": "jobs.prune", "schedule": 3600},
    "prune": {"task": "core.prune", "schedule": 3600},
    "prune-accounts": {"task": "workspaces.prune", "schedule": 3600},
    "fill-vectors": {
        "task": "index.fill_vectors",
        "schedule": 30,
        "options": {"expires": 30, "queue": "bulk"},  # it can keep a core busy
    },
    "tidy-documents": {"task": "knowledge.tidy", "schedule": 60, "options": {"expires": 60}},
    "delete-expired-entries": {"task": "teams.delete_expired", "schedule": 600},
    "clean-up": {"task": "privacy.clean_up", "schedule": 3600, "options": {"expires": 3600}},
    "end-holds": {"task": "privacy.end_holds", "schedule": 60, "options": {"expires": 60}},
    "send-webhooks": {"task": "webhooks.send", "schedule": 5, "options": {"expires": 5}},
    "prune-tokens": {"task": "integrations.prune_tokens", "schedule": 3600},
    "prune-deliveries": {"task": "webhooks.prune", "schedule": 3600},
    "retire-expired": {"task": "transfer.retire_expired", "schedule": 3600},
    "tally-recalls": {
        "task": "dashboard.tally_recalls",
        "schedule": 60,
        "options": {"expires": 60},
    },
    "prune-index-changes": {"task": "index.prune_changes", "schedule": 3600},
}
