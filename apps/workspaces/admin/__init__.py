import django.contrib.auth.admin  # noqa: F401
from django.contrib import admin
from django.contrib.auth.models import Group

from apps.workspaces.admin import agents, audit, keys, members, users, workspace  # noqa: F401

# Roles decide everything, so groups would grant nothing.
admin.site.unregister(Group)
