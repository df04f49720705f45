import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

# Only the path is kept, so a link that the model wrote itself can lead nowhere else.
_LINK = re.compile(r"\[\[(\d{1,3})\]\]\([^\s()]{0,300}?(/memory/(?:[a-z]+/)?[0-9a-f-]{36})\)")
_CHIP = r'<a class="chip" href="\2" aria-label="Source \1">\1</a>'


@register.filter
def with_chips(reply: str) -> SafeString:
    """A stored reply as text, with its citation links as chips."""
    return mark_safe(_LINK.sub(_CHIP, escape(reply)))
