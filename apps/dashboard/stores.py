from apps.core.registry import Owner, declare, exempt
from apps.dashboard.models import DemoWorkspace, PersonalLink, RecallTally

declare(
    PersonalLink,
    Owner.SUBJECT,
    "subject_id",
    store="links",
    exported=False,
    expires=PersonalLink.RULE,
)
exempt(DemoWorkspace, because="It holds only a workspace's id, and goes with that workspace.")
exempt(RecallTally, because="It holds only ids and counts, and goes with its workspace.")
