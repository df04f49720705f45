from typing import Any, cast

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest

from apps.core.errors import RateLimited
from apps.workspaces import backoff


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That email and password do not match.",
    }
    retry_after: int | None = None

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        try:
            with backoff.attempt(cast(HttpRequest, self.request), self.cleaned_data["username"]):
                return super().clean()
        except RateLimited as problem:
            self.retry_after = problem.retry_after
            raise forms.ValidationError(problem.detail) from None


class NewPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""

    @property
    def password(self) -> str:
        return str(self.cleaned_data["new_password1"])


class ChangePasswordForm(NewPasswordForm, PasswordChangeForm):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.user, request.POST or None)
        self.request = request

    def clean_old_password(self) -> str:
        try:
            with backoff.attempt(self.request, self.user.get_username()):
                return super().clean_old_password()
        except RateLimited as problem:
            raise forms.ValidationError(problem.detail) from None


class EmailForm(forms.Form):
    email = forms.EmailField(max_length=254)
