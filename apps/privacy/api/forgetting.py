from uuid import UUID

import django_filters
from django.db.models import Q, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from apps.conversations import selectors as conversations
from apps.conversations.models import Thread
from apps.privacy import selectors, services
from apps.privacy.api.serializers import BackgroundIn, ReceiptOut, erased
from apps.privacy.models import Receipt
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import NameField
from apps.workspaces.api.subscribers import OneSubscriber
from apps.workspaces.callers import Ability


class ForgetIn(IdentityIn, BackgroundIn):
    user = NameField(help_text="Your id for the person. Always required here.")
    asked_in_thread = NameField(
        required=False,
        help_text="The thread whose turn in progress asked for this. That turn is not recorded.",
    )


class GuestIn(IdentityIn):
    name = NameField(help_text="The `name` on the guest's messages.")


class ReceiptFilter(django_filters.FilterSet):
    user_id = django_filters.UUIDFilter("subject_id")
    to_review = django_filters.BooleanFilter(
        method="reviewing", help_text="Whether it has shared items that nobody has dealt with."
    )

    class Meta:
        model = Receipt
        fields = ["kind", "agent_id"]

    def reviewing(self, found: QuerySet[Receipt], name: str, value: bool) -> QuerySet[Receipt]:
        waiting = Q(id__in=selectors.to_review(found))
        return found.filter(waiting if value else ~waiting)


class PrivacyView(ApiView):
    tag = "Privacy"


class Forget(PrivacyView):
    @operation(Ability.WRITE_MEMORY, body=ForgetIn, returns=ReceiptOut)
    def post(self, request: Request, slug: str) -> Response:
        """Forget a user

        Erases everything about them, and what they said as a guest in other threads. It cannot be
        undone. A pause stays in force.
        """
        thread = self.body.get("asked_in_thread")
        receipt = services.forget_subject(self.caller, self.identify(), thread=thread)
        return erased(receipt, background=self.body["background"])


class ForgetGuest(PrivacyView):
    @operation(Ability.WRITE_MEMORY, body=GuestIn, returns=ReceiptOut)
    def post(self, request: Request, slug: str) -> Response:
        """Forget a guest by name

        Erases what they said in this user's threads, with the replies to it.
        """
        receipt = services.forget_guest(self.caller, self.identify(), self.body["name"])
        return Response(ReceiptOut(receipt).data)


class ForgetField(PrivacyView):
    @operation(Ability.WRITE_MEMORY, query=IdentityIn, returns=ReceiptOut)
    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Forget a profile field

        Erases its value and history, the notes learned from the same words, and those words.
        """
        return Response(ReceiptOut(services.forget_field(self.caller, self.identify(), name)).data)


class ThreadView(PrivacyView):
    def thread(self) -> Thread:
        """The thread in the path. If the request also names a user, it must be theirs."""
        threads = conversations.threads(self.caller).filter(subject__agent=self.agent)
        if self.names_someone():
            threads = conversations.threads_of(self.caller, self.identify())
        return access.one(threads, id=self.kwargs["thread_id"])


class ForgetThread(ThreadView):
    @operation(Ability.WRITE_MEMORY, query=IdentityIn, returns=ReceiptOut)
    def delete(self, request: Request, slug: str, thread_id: UUID) -> Response:
        """Forget a thread

        Erases its messages, feedback and attachments, and what was learned nowhere else.
        """
        return Response(ReceiptOut(services.forget_thread(self.caller, self.thread())).data)


class ForgetSubscriber(OneSubscriber):
    tag = PrivacyView.tag

    @operation(Ability.MANAGE, query=BackgroundIn, returns=ReceiptOut)
    def delete(self, request: Request, slug: str, subscriber_id: UUID) -> Response:
        """Forget a subscriber and their visitors"""
        return erased(services.forget_subscriber(self.caller, self.subscriber()), **self.params)


class Receipts(PrivacyView):
    @operation(Ability.READ_MEMORY, filters=ReceiptFilter, lists=ReceiptOut)
    def get(self, request: Request) -> Response:
        """List receipts

        A management key sees them all, and another key those of its own erasures.
        """
        return self.respond_with(self.page(selectors.receipts(self.caller)))


class OneReceipt(PrivacyView):
    @operation(Ability.READ_MEMORY, returns=ReceiptOut)
    def get(self, request: Request, receipt_id: UUID) -> Response:
        """Read a receipt"""
        return Response(ReceiptOut(access.one(selectors.receipts(self.caller), id=receipt_id)).data)


class ReviewReceipt(PrivacyView):
    @operation(Ability.ADMINISTER, returns=ReceiptOut)
    def post(self, request: Request, receipt_id: UUID) -> Response:
        """Mark the shared items that an erasure left as reviewed"""
        receipt = access.one(selectors.receipts(self.caller), id=receipt_id)
        return Response(ReceiptOut(services.mark_reviewed(self.caller, receipt)).data)


class UndoErasure(PrivacyView):
    @operation(Ability.MANAGE, returns=ReceiptOut)
    def post(self, request: Request, receipt_id: UUID) -> Response:
        """Undo an erasure that was read from a message

        What it took is served again, beside whatever the user has said since. The answer is 410
        once the erasure is final, and 409 if a later erasure must be undone first.
        """
        receipt = access.one(selectors.receipts(self.caller), id=receipt_id)
        return Response(ReceiptOut(services.undo(self.caller, receipt)).data)


class FinalizeErasure(PrivacyView):
    @operation(Ability.MANAGE, returns=ReceiptOut)
    def post(self, request: Request, receipt_id: UUID) -> Response:
        """Make an erasure final now

        The user's earlier erasures become final with it.
        """
        receipt = access.one(selectors.receipts(self.caller), id=receipt_id)
        return Response(ReceiptOut(services.make_final(self.caller, receipt)).data)
