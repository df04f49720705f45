from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.test import override_settings

from apps.dashboard.demo.seeding import seed
from apps.dashboard.models import DemoWorkspace
from apps.workspaces.models import Member, Role


class Command(BaseCommand):
    help = "Add a fictional workspace for the installation's first admin, unless it is there."

    def add_arguments(self, parser: Any) -> None:
        parser.add_argument(
            "--opens-first", action="store_true", help="Show it, not their own, when they log in."
        )

    def handle(self, *, opens_first: bool, **options: Any) -> None:
        if DemoWorkspace.objects.exists():
            return
        first = Member.objects.filter(role=Role.ADMIN).order_by("id").first()
        if first is None:
            raise CommandError("The demo needs an admin to open it. Run `memoryhub init` first.")
        # It should neither wait for a download nor spend tokens. The workers add the vectors.
        with override_settings(EMBEDDING_MODEL="off", LLM_MODEL=""):
            seed(first.login, opens_first=opens_first)
