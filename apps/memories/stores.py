from apps.core.registry import Owner, declare
from apps.memories.models import Contradiction, Evidence, Note, ProjectStatement, Revision, Summary

declare(Note, Owner.SUBJECT, "subject_id", store="notes", expires=Note.RULE)
declare(Evidence, Owner.SUBJECT, "note__subject_id", store="quotes")
declare(Revision, Owner.SUBJECT, "note__subject_id", store="note_history")
declare(Contradiction, Owner.SUBJECT, "subject_id", store="contradictions")
declare(Summary, Owner.SUBJECT, "subject_id", store="summaries", expires=Summary.RULE)
declare(ProjectStatement, Owner.WORKSPACE, "workspace_id", store="project_context")
