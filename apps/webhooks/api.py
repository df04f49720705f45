from uuid import UUID

from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.webhooks import services
from apps.webhooks.events import EVENTS
from apps.webhooks.models import URL_CHARS, Delivery, Webhook
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability


class WebhookIn(Input):
    url = serializers.CharField(max_length=URL_CHARS)
    events = serializers.ListField(child=serializers.ChoiceField(EVENTS), allow_empty=False)


class WebhookOut(serializers.ModelSerializer[Webhook]):
    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "created_at"]


class NewWebhookOut(WebhookOut):
    secret = serializers.CharField(help_text="Shown this once.")

    class Meta(WebhookOut.Meta):
        fields = [*WebhookOut.Meta.fields, "secret"]


class DeliveryOut(serializers.ModelSerializer[Delivery]):
    status = serializers.CharField(help_text="`queued`, `done` or `failed`.")

    class Meta:
        model = Delivery
        fields = ["id", "event", "data", "status", "attempts", "outcome", "created_at", "due_at"]


class WebhookView(ApiView):
    tag = "Webhooks"

    def webhook(self) -> Webhook:
        return access.one(services.webhooks(self.caller), id=self.kwargs["webhook_id"])


class Webhooks(WebhookView):
    @operation(Ability.ADMINISTER, lists=WebhookOut)
    def get(self, request: Request) -> Response:
        """List the webhooks"""
        return self.respond_with(self.page(services.webhooks(self.caller)))

    @operation(Ability.ADMINISTER, body=WebhookIn, returns={201: NewWebhookOut}, keep_answer=False)
    def post(self, request: Request) -> Response:
        """Add a webhook"""
        return Response(NewWebhookOut(services.create_webhook(self.caller, **self.body)).data, 201)


class OneWebhook(WebhookView):
    @operation(Ability.ADMINISTER, returns={204: None})
    def delete(self, request: Request, webhook_id: UUID) -> Response:
        """Remove a webhook and its deliveries"""
        services.delete_webhook(self.caller, self.webhook())
        return Response(status=204)


class Deliveries(WebhookView):
    @operation(Ability.ADMINISTER, lists=DeliveryOut)
    def get(self, request: Request, webhook_id: UUID) -> Response:
        """List a webhook's deliveries"""
        return self.respond_with(self.page(self.webhook().deliveries.all()))


class RetryDelivery(WebhookView):
    @operation(Ability.ADMINISTER, returns={202: DeliveryOut})
    def post(self, request: Request, webhook_id: UUID, delivery_id: UUID) -> Response:
        """Retry a failed delivery"""
        delivery = access.one(self.webhook().deliveries.all(), id=delivery_id)
        services.retry_delivery(self.caller, delivery)
        delivery.refresh_from_db()
        return Response(DeliveryOut(delivery).data, 202)


urlpatterns = [
    path("webhooks", Webhooks.as_view()),
    path("webhooks/<uuid:webhook_id>", OneWebhook.as_view()),
    path("webhooks/<uuid:webhook_id>/deliveries", Deliveries.as_view()),
    path("webhooks/<uuid:webhook_id>/deliveries/<uuid:delivery_id>/retry", RetryDelivery.as_view()),
]
