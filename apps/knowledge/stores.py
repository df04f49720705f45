from apps.core.registry import Owner, declare
from apps.knowledge.models import Document, Passage

declare(Document, Owner.AGENT, "agent_id", store="documents")
declare(Passage, Owner.AGENT, "document__agent_id", store="passages")
declare(Document, Owner.SUBJECT, "subject_id", store="attachments", expires=Document.RULE)
declare(Passage, Owner.SUBJECT, "document__subject_id", store="attachment_passages")
