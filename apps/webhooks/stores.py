from apps.core.registry import Owner, declare
from apps.webhooks.models import Delivery, Webhook

# An import must not start sending a workspace's events somewhere.
declare(Webhook, Owner.WORKSPACE, "workspace_id", store="webhooks", exported=False)
declare(Delivery, Owner.WORKSPACE, "webhook__workspace_id", store="deliveries", exported=False)
