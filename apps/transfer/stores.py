from apps.core.registry import Owner, declare
from apps.transfer.models import Upload, UploadPiece

declare(Upload, Owner.WORKSPACE, "workspace_id", store="uploads", exported=False)
declare(Upload, Owner.AGENT, "agent_id", store="uploads", exported=False)
declare(Upload, Owner.SUBJECT, "subject_id", store="uploads", exported=False)
declare(UploadPiece, Owner.SUBJECT, "upload__subject_id", store="upload_pieces", exported=False)
