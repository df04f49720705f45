import auditlog.admin  # noqa: F401
from django.contrib import admin

from apps.audit.models import Entry

# django-auditlog's own page would show every workspace's rows.
admin.site.unregister(Entry)
