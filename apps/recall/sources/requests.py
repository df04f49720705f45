"""Tells the agent of a request to forget that erased nothing."""

from apps.conversations.models import Message
from apps.recall import block
from apps.recall.sources.base import Inquiry

_NOTICE = (
    "From memoryhub: on {day} this user asked for something to be forgotten, and nothing was "
    "erased, because it was not clear what they meant. Do not say that it was forgotten. Unless "
    "you have already, ask them what they meant.\n"
)


def notice(inquiry: Inquiry) -> str:
    """A section of the block, or nothing. It holds no stored text."""
    if inquiry.subject and inquiry.subject.has_open_request:
        asked = inquiry.subject.open_requests.filter(Message.RULE.kept(inquiry.agent, "message"))
        if latest := asked.order_by("id").last():
            return block.section("notice", [_NOTICE.format(day=latest.created_at.date())])
    return ""
