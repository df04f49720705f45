from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet

from apps.webhooks import services
from apps.webhooks.events import EVENTS
from apps.webhooks.models import URL_CHARS, Delivery, Webhook
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.pages.base import page_from
from apps.workspaces.pages.times import when

RETRIED_AT_ONCE = 500


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", max_length=URL_CHARS)
    events = forms.MultipleChoiceField(
        choices=[(name, name) for name in EVENTS], widget=forms.SelectMultiple({"size": 10})
    )


@admin.register(Webhook)
class WebhookAdmin(ScopedAdmin):
    title = "Webhooks"
    intro = "Each is told of the events you choose, by ids alone. Open one to see its deliveries."
    empty = "Add a webhook to have your own system told when memory changes."
    list_display = [cells.text_column("url", "Address"), cells.time_column("created_at", "Added")]

    def rows(self, caller: Caller) -> QuerySet[Webhook]:
        return services.webhooks(caller)

    def facts(self, caller: Caller, webhook: Webhook) -> dict[str, Any]:
        return {"Address": cells.prose(webhook.url), "Events": ", ".join(webhook.events)}

    def tables(self, request: Any, webhook: Webhook) -> list[cells.Table]:
        page = page_from(request, webhook.deliveries.all())
        headers = ["Event", "When", "Status", "Attempts", "Last attempt", "Next attempt"]
        return [cells.Table("Deliveries", headers, list(map(_cells, page.rows)), page.next_cursor)]

    @Button("New webhook", "add", on_list=True, tone="primary")
    def add(self, request: Any) -> Any:
        def make(**values: Any) -> Any:
            secret = services.create_webhook(request.caller, **values).secret
            says = "Your receiver checks each delivery's signature with it."
            return prompts.show_once(self, request, secret, title="Its secret", says=says)

        return prompts.ask(self, request, make, form=WebhookForm, title="New webhook", submit="Add")

    @Button("Retry failed deliveries", "retry", at_once=True, when=lambda it: _failed(it)[:1])
    def retry(self, request: Any, webhook: Webhook) -> Any:
        failed = list(_failed(webhook).order_by("id")[:RETRIED_AT_ONCE])
        for delivery in failed:
            services.retry_delivery(request.caller, delivery)
        return self.done(request, f"Queued again: {len(failed):,}.", webhook)

    @Button("Remove", "delete", tone="danger")
    def remove(self, request: Any, webhook: Webhook) -> Any:
        return prompts.ask_to_remove(
            self,
            request,
            lambda: services.delete_webhook(request.caller, webhook),
            title="Remove this webhook?",
            says="What has not been delivered yet is dropped.",
            quotes=[webhook.url],
        )


def _failed(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.filter(status=Delivery.Status.FAILED)


def _cells(it: Delivery) -> list[Any]:
    status, next_attempt = cells.badge(it.status), when(it.due_at) if it.due_at else ""
    return [it.event, when(it.created_at), status, it.attempts, it.outcome, next_attempt]
