from apps.memories.admin import notes, project  # noqa: F401
