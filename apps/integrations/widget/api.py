from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.conversations.api.serializers import ContentField
from apps.conversations.models import Message
from apps.integrations.models import Contact, ContactMessage, PublicAccess
from apps.integrations.widget import contacts, snippets
from apps.integrations.widget.doors import reach_of_visitors, settings_of, update_settings
from apps.integrations.widget.exchange import Exchange
from apps.privacy.api.serializers import ReceiptOut
from apps.recall.api.serializers import MOST_TOKENS, ContextOut
from apps.recall.services.context import BUDGET_TOKENS
from apps.workspaces import access, selectors
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input, ProseField
from apps.workspaces.callers import Ability

MESSAGES_PER_EXCHANGE = 20  # they are learned from before the answer


class PublicAccessChange(Input, serializers.ModelSerializer[PublicAccess]):
    class Meta:
        model = PublicAccess
        fields = PublicAccess.SETTINGS


class PublicAccessOut(serializers.ModelSerializer[PublicAccess]):
    page_url = serializers.CharField()
    plain_widget_tag = serializers.CharField()
    public_documents = serializers.IntegerField(help_text="How many visitors can reach.")
    public_statements = serializers.IntegerField()

    class Meta:
        model = PublicAccess
        fields = [
            *PublicAccess.SETTINGS,
            "page_url",
            "plain_widget_tag",
            "public_documents",
            "public_statements",
        ]


class WidgetTagOut(serializers.Serializer[Any]):
    tag = serializers.CharField()


class ContactOut(serializers.ModelSerializer[Contact]):
    first_seen_at = serializers.DateTimeField(source="created_at")

    class Meta:
        model = Contact
        fields = ["id", "name", "email", "first_seen_at", "last_seen_at"]


class ContactMessageOut(serializers.ModelSerializer[ContactMessage]):
    at = serializers.DateTimeField(source="created_at")

    class Meta:
        model = ContactMessage
        fields = ["id", "role", "content", "at"]


class ExchangeMessage(Input):
    role = serializers.ChoiceField([*Message.Role.values, "developer"])
    content = ContentField()


class ExchangeIn(Input):
    memory = serializers.CharField(
        required=False, allow_null=True, allow_blank=True, help_text="Leave it out to start empty."
    )
    messages = ExchangeMessage(  # type: ignore[call-arg]
        many=True,
        default=list,
        max_length=MESSAGES_PER_EXCHANGE,
        help_text="What was said since the last exchange.",
    )
    query = ProseField(
        required=False, allow_blank=True, help_text="Default: the user's last words."
    )
    budget_tokens = serializers.IntegerField(
        default=BUDGET_TOKENS, min_value=0, max_value=MOST_TOKENS
    )


class ExchangeOut(serializers.Serializer[Any]):
    memory = serializers.CharField()
    context = ContextOut()  # type: ignore[assignment]


class PublicSettings(ApiView):
    tag = "Public chat"

    @operation(Ability.READ_SETTINGS, returns=PublicAccessOut)
    def get(self, request: Request, slug: str) -> Response:
        """Read the settings of the public page and the widgets"""
        return self._shown(settings_of(self.caller, self.agent))

    @operation(Ability.MANAGE, body=PublicAccessChange, returns=PublicAccessOut)
    def patch(self, request: Request, slug: str) -> Response:
        """Open or close the public page and the widgets"""
        return self._shown(update_settings(self.caller, self.agent, **self.body))

    def _shown(self, public: PublicAccess) -> Response:
        documents, statements = reach_of_visitors(self.caller, self.agent)
        return Response(
            {name: getattr(public, name) for name in PublicAccess.SETTINGS}
            | {
                "page_url": snippets.page_url(self.request, self.agent),
                "plain_widget_tag": snippets.tag(self.request, self.agent),
                "public_documents": documents.count(),
                "public_statements": statements.count(),
            }
        )


class SubscriberWidget(ApiView):
    tag = "Public chat"

    @operation(Ability.MANAGE, returns=WidgetTagOut)
    def get(self, request: Request, slug: str, subscriber_id: UUID) -> Response:
        """Get the tag for a registered subscriber's site"""
        subscribers = selectors.subscribers(self.caller, self.agent)
        subscriber = access.one(subscribers, id=subscriber_id, registered=True)
        return Response({"tag": snippets.tag(request, self.agent, subscriber)})


class StatelessExchange(ApiView):
    tag = "Public chat"

    @operation(Ability.READ_SHARED, body=ExchangeIn, returns=ExchangeOut)
    def post(self, request: Request, slug: str) -> Response:
        """Learn and recall with memory that you carry

        The server keeps neither the memory nor the messages. The context includes private fields,
        so it is for your model and not for the visitor.
        """
        exchange = Exchange(self.caller, self.agent, self.body.get("memory"))
        exchange.hear(self.body["messages"])
        exchange.learn()
        spoken = [said.text for said in exchange.memory.recent if said.by_owner]
        query = self.body.get("query", "".join(spoken[-1:]))
        context = exchange.context(query, budget_tokens=self.body["budget_tokens"])
        return Response({"memory": exchange.seal(), "context": context.as_dict()})


class ContactView(ApiView):
    tag = "Public chat"


class Contacts(ContactView):
    @operation(Ability.READ_MEMORY, lists=ContactOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the plain widget's contacts"""
        page = self.page(contacts.contacts(self.caller, self.agent))
        contacts.record_read(self.caller, self.agent, "contact.list", page.rows)
        return self.respond_with(page)


class OneContact(ContactView):
    @operation(Ability.WRITE_MEMORY, returns=ReceiptOut)
    def delete(self, request: Request, slug: str, contact_id: UUID) -> Response:
        """Erase a contact with their transcript

        Their memory is in their browser, where only they can erase it.
        """
        contact = access.one(contacts.all_contacts(self.caller), agent=self.agent, id=contact_id)
        return Response(ReceiptOut(contacts.forget_contact(self.caller, contact)).data)


class ContactMessages(ContactView):
    @operation(Ability.READ_MEMORY, lists=ContactMessageOut)
    def get(self, request: Request, slug: str, contact_id: UUID) -> Response:
        """Read a contact's transcript"""
        contact = access.one(contacts.contacts(self.caller, self.agent), id=contact_id)
        page = self.page(contacts.transcript(contact), oldest_first=True)
        contacts.record_read(self.caller, self.agent, "contact.read", [contact])
        return self.respond_with(page)
