from django.urls import path

from apps.dashboard.views import account

urlpatterns = [
    path("login", account.log_in, name="login"),
    path("login/sso", account.start_single_sign_on, name="sso"),
    path("login/sso/callback", account.finish_single_sign_on, name="sso-callback"),
    path("logout", account.log_out, name="logout"),
    path("workspace", account.switch_workspace, name="switch-workspace"),
    path("password", account.change_password, name="change-password"),
    path("password/forgot", account.forgot_password, name="forgot-password"),
    path("password/reset/<uuid:login_id>/<str:token>", account.reset_password),
    path("invitations/<str:token>", account.accept_invitation),
]
