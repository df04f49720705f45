from apps.conversations.models import Feedback, Message, SkippedTurn, Thread
from apps.core.registry import Owner, declare

declare(Thread, Owner.SUBJECT, "subject_id", store="threads", expires="last_active_at")
declare(Message, Owner.SUBJECT, "subject_id", store="messages", expires="at")
declare(Feedback, Owner.SUBJECT, "subject_id", store="feedback", expires="created_at")
declare(SkippedTurn, Owner.AGENT, "agent_id", store="skipped_turns", exported=False)
