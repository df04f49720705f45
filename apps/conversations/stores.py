from apps.conversations.models import Feedback, Message, Thread
from apps.core.registry import Owner, declare

declare(Thread, Owner.SUBJECT, "subject_id", store="threads")
declare(Message, Owner.SUBJECT, "subject_id", store="messages")
declare(Feedback, Owner.SUBJECT, "subject_id", store="feedback")
