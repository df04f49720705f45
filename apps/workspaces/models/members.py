from typing import Any, ClassVar
from uuid import UUID

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models

from apps.audit import ledger
from apps.core.models import Record


class LoginManager(BaseUserManager["Login"]):
    def get_by_natural_key(self, username: str | None) -> "Login":
        return self.get(email=(username or "").strip().lower())

    def create_user(self, email: str, password: str | None = None, **extra: Any) -> "Login":
        login = self.model(email=email.strip().lower(), **extra)
        login.set_password(password)
        login.save()
        return login

    def create_superuser(self, email: str, password: str | None = None) -> "Login":
        return self.create_user(email, password, is_superuser=True)


class Login(Record, AbstractBaseUser, PermissionsMixin):
    """An email and a password, for a member or a subscriber. It grants nothing by itself."""

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    reset_digest = models.CharField(max_length=64, blank=True, db_default="", editable=False)

    objects: ClassVar[LoginManager] = LoginManager()

    USERNAME_FIELD = "email"

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Here, since Django's `changepassword` goes through no service of ours."""
        is_changed = not self._state.adding and getattr(self, "_password", None) is not None
        super().save(*args, **kwargs)
        if is_changed:
            ledger.record(ledger.Kind.PASSWORD, [self.id])

    @property
    def is_staff(self) -> bool:
        return self.is_superuser or self.memberships.filter(role=Role.ADMIN).exists()


class Workspace(Record):
    BIN_ID = UUID(int=0)  # of the one, made when needed, that holds what is being erased

    name = models.CharField(max_length=200)
    memory_enabled = models.BooleanField(default=True)
    audit_retention_days = models.PositiveIntegerField(null=True, blank=True)
    daily_token_cap = models.PositiveIntegerField(null=True, blank=True, default=2_000_000)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    VIEWER = "viewer"
    OWNER = "owner"
    ADMIN = "admin"


class Member(Record):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="members")
    login = models.ForeignKey(Login, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=8, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "login"], name="member_once")]


class FormerMember(Record):
    """Keeps a name on a removed member's audit entries. It has the id that the member had."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="former_members")
    email = models.EmailField()
