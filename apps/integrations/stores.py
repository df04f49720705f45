from apps.core.registry import Owner, declare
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
