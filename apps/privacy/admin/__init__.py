from apps.privacy.admin import forgetting, receipts  # noqa: F401
