from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from apps.integrations.chat.markup import CITATION, as_html

register = template.Library()

_CHIP = r'<a class="chip" href="\2" aria-label="Source \1">\1</a>'


@register.filter
def with_chips(reply: str) -> SafeString:
    """A stored reply as text, with its citation links as chips."""
    return mark_safe(CITATION.sub(_CHIP, escape(reply)))


@register.filter
def formatted(reply: str) -> SafeString:
    """A reply as a chat shows it."""
    return mark_safe(as_html(reply))
