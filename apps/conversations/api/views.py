from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.conversations import selectors, services
from apps.conversations.api.serializers import (
    FeedbackIn,
    FeedbackOut,
    MessageOut,
    ThreadOut,
    TurnIn,
    TurnOut,
)
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability


class Messages(ApiView):
    tag = "Conversations"

    @operation(Ability.WRITE_MEMORY, body=TurnIn, returns={202: TurnOut})
    def post(self, request: Request, slug: str) -> Response:
        """Hand over a turn

        The messages are durable, with secrets masked, and found by keyword before the answer. The
        job adds their vectors and learns from them.
        """
        turn = services.add_messages(self.caller, self.identify(), **self.body)
        return Response(
            {"job": turn.job.id, "thread_id": turn.thread.id if turn.thread else None}, 202
        )


class GiveFeedback(ApiView):
    tag = "Conversations"

    @operation(Ability.WRITE_MEMORY, body=FeedbackIn, returns={201: FeedbackOut})
    def post(self, request: Request, slug: str) -> Response:
        """Rate a reply

        A thumbs-down with a comment has the thread reviewed at once.
        """
        threads = selectors.threads_of(self.caller, self.identify())
        thread = access.one(threads, name=self.body.pop("thread"))
        feedback, job = services.add_feedback(self.caller, thread, **self.body)
        return Response({"id": feedback.id, "job": job.id if job else None}, 201)


class Threads(ApiView):
    tag = "Conversations"

    @operation(Ability.READ_MEMORY, query=IdentityIn, lists=ThreadOut)
    def get(self, request: Request, slug: str) -> Response:
        """List a user's threads"""
        page = self.page(selectors.threads_of(self.caller, self.identify()))
        audit.retrieved_rows(self.caller, "thread.list", page.rows, agent_id=self.agent.id)
        return self.respond_with(page)


class ThreadMessages(ApiView):
    tag = "Conversations"

    @operation(Ability.READ_MEMORY, lists=MessageOut)
    def get(self, request: Request, slug: str, thread_id: UUID) -> Response:
        """Read a thread"""
        thread = access.one(selectors.threads(self.caller), subject__agent=self.agent, id=thread_id)
        page = self.page(selectors.transcript(self.caller, thread), oldest_first=True)
        audit.retrieved_rows(self.caller, "thread.read", page.rows, agent_id=self.agent.id)
        return self.respond_with(page)
