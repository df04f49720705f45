from apps.core.registry import Owner, declare, exempt
from apps.learning.models import (
    CatalogObject,
    CurationRound,
    CurationRun,
    CurationSource,
    CurationStep,
    Review,
    TokenUsage,
)

declare(Review, Owner.SUBJECT, "thread__subject_id", store="reviews")
declare(CurationRun, Owner.SUBJECT, "subject_id", store="curation_runs", expires=CurationRun.RULE)
declare(CurationStep, Owner.SUBJECT, "run__subject_id", store="curation_steps")
declare(CurationSource, Owner.SUBJECT, "step__run__subject_id", store="curation_sources")
declare(CatalogObject, Owner.AGENT, "agent_id", store="catalog")
declare(TokenUsage, Owner.WORKSPACE, "workspace_id", store="token_usage", exported=False)
exempt(CurationRound, because="It holds the time of the last daily round and nothing else.")
