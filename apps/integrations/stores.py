from django.apps import apps

from apps.core.registry import Owner, declare, exempt
from apps.integrations.models import Contact, ContactMessage, PublicAccess

# Like a key, it grants access, which an import must not do.
declare(PublicAccess, Owner.AGENT, "agent_id", store="public_access", exported=False)
declare(Contact, Owner.AGENT, "agent_id", store="contacts", expires=Contact.RULE)
declare(
    ContactMessage,
    Owner.AGENT,
    "contact__agent_id",
    store="contact_messages",
    expires=ContactMessage.RULE,
)
for model in apps.get_app_config("oauth2_provider").get_models():
    exempt(model, because="It holds hosts' names and hashed tokens, pruned after their key.")
