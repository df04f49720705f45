from apps.conversations.models import Feedback, Message, OpenRequest, SkippedTurn, Thread
from apps.core.registry import Owner, declare

declare(Thread, Owner.SUBJECT, "subject_id", store="threads", expires=Thread.RULE)
declare(Message, Owner.SUBJECT, "subject_id", store="messages", expires=Message.RULE)
declare(Feedback, Owner.SUBJECT, "subject_id", store="feedback", expires=Feedback.RULE)
declare(OpenRequest, Owner.SUBJECT, "subject_id", store="open_requests")
declare(SkippedTurn, Owner.AGENT, "agent_id", store="skipped_turns", exported=False)
