from apps.privacy.services.facts import forget_facts, forget_field, forget_note
from apps.privacy.services.guests import forget_guest, forget_guests_messages
from apps.privacy.services.linking import link, unlink
from apps.privacy.services.people import forget_subject, forget_subscriber, forget_thread
from apps.privacy.services.requests import dismiss_request, leave_open
from apps.privacy.services.reviewing import mark_reviewed
from apps.privacy.services.tenants import forget_agent, forget_workspace
from apps.privacy.services.undoing import make_final, undo

__all__ = [
    "dismiss_request",
    "forget_agent",
    "forget_facts",
    "forget_field",
    "forget_guest",
    "forget_guests_messages",
    "forget_note",
    "forget_subject",
    "forget_subscriber",
    "forget_thread",
    "forget_workspace",
    "leave_open",
    "link",
    "make_final",
    "mark_reviewed",
    "undo",
    "unlink",
]
