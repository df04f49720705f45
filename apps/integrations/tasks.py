from celery import shared_task

from apps.integrations.oauth import tokens


@shared_task(name="integrations.prune_tokens")
def prune_tokens() -> None:
    tokens.prune()
