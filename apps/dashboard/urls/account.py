from django.urls import path

from apps.dashboard.views import account

urlpatterns = [
    path("login", account.log_in, name="login"),
    path("logout", account.log_out, name="logout"),
    path("workspace", account.switch_workspace, name="switch-workspace"),
]
