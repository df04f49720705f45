from apps.learning.admin import curation, jobs, reviews  # noqa: F401
