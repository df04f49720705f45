from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince


def when(moment: datetime | None) -> SafeString:
    """A recent time as "3 hours ago" and an older one as its date; hovering gives it in full."""
    if moment is None:
        return format_html('<span class="muted">{}</span>', "never")
    age = timezone.now() - moment
    if timedelta(0) <= age < timedelta(minutes=1):
        shown = "just now"
    elif timedelta(0) <= age < timedelta(days=7):
        shown = f"{timesince(moment, depth=1)} ago"
    else:
        shown = date_format(moment, "j M Y")
    full = date_format(moment, "j F Y, H:i e")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), full, shown)
