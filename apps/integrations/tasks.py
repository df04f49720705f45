from celery import shared_task

from apps.integrations.oauth import hosts, tokens


@shared_task(name="integrations.prune_tokens")
def prune_tokens() -> None:
    tokens.prune()
    hosts.prune()
