from apps.conversations.models import Feedback, Message, SkippedTurn, Thread
from apps.core.registry import Owner, declare

declare(Thread, Owner.SUBJECT, "subject_id", store="threads", expires=Thread.RULE)
declare(Message, Owner.SUBJECT, "subject_id", store="messages", expires=Message.RULE)
declare(Feedback, Owner.SUBJECT, "subject_id", store="feedback", expires=Feedback.RULE)
declare(SkippedTurn, Owner.AGENT, "agent_id", store="skipped_turns", exported=False)
