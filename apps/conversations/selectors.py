from django.db.models import QuerySet

from apps.conversations.models import Feedback, Message, Thread
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity


def threads(caller: Caller) -> QuerySet[Thread]:
    return Thread.objects.filter(access.subject_scope(caller, "subject"))


def threads_of(caller: Caller, who: Identity) -> QuerySet[Thread]:
    return Thread.objects.filter(access.person_scope(caller, who, "subject"))


def messages(caller: Caller) -> QuerySet[Message]:
    """Expired ones too: what serves an agent must apply ``Message.RULE``."""
    return Message.objects.filter(access.subject_scope(caller, "subject"))


def readable_messages(caller: Caller) -> QuerySet[Message]:
    """An end user sees the conversation they had, not the operator's prompts or tool output."""
    found = messages(caller)
    spoken = (Message.Role.USER, Message.Role.ASSISTANT)
    return found.filter(role__in=spoken) if caller.kind == "user" else found


def transcript(caller: Caller, thread: Thread) -> QuerySet[Message]:
    return readable_messages(caller).filter(Message.RULE.kept(thread.subject.agent), thread=thread)


def feedback(caller: Caller) -> QuerySet[Feedback]:
    return Feedback.objects.filter(access.subject_scope(caller, "subject"))
