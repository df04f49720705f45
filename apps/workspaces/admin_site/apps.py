from django.contrib.admin.apps import SimpleAdminConfig


class AdminConfig(SimpleAdminConfig):
    """The URL configuration discovers the admin modules, so that workers need not load them."""

    default_site = "apps.workspaces.admin_site.site.WorkspaceSite"
