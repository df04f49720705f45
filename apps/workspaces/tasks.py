from celery import shared_task

from apps.jobs import services as jobs
from apps.workspaces import backoff
from apps.workspaces.services import members, passwords

jobs.handler(passwords.MAIL_RESET_LINK)(passwords.mail_reset_link)


@shared_task(name="workspaces.prune")
def prune() -> None:
    backoff.prune()
    members.prune_invitations()
    members.prune_former_members()
