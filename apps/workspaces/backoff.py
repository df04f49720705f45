"""Slows down password guessing, across processes.

The longest waits fall on one address guessing at one account, so they cost the owner nothing. A
browser that has logged in to the account before is counted by itself, out of a stranger's reach.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import ip_network
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.crypto import get_random_string, salted_hmac

from apps.core.errors import RateLimited
from apps.core.network import client_address
from apps.workspaces.models import LoginFailures

WINDOW = timedelta(hours=1)
BROWSER_COOKIE = "known_browser"
BROWSER_LIFETIME = timedelta(days=365)


class Rule(NamedTuple):
    free_failures: int
    longest_wait: int  # in seconds

    def wait_after(self, failures: int) -> timedelta:
        excess = failures - self.free_failures
        seconds = 0 if excess < 0 else min(5 * 2 ** min(excess, 10), self.longest_wait)
        return timedelta(seconds=seconds)


ONE_GUESSER = Rule(free_failures=5, longest_wait=300)
ACCOUNT = Rule(free_failures=10, longest_wait=30)
ADDRESS = Rule(free_failures=20, longest_wait=60)


@contextmanager
def attempt(request: HttpRequest, email: str) -> Iterator[None]:
    """Guard a password check, which fails by raising. Call it outside a transaction.

    The attempt counts as failed until it has succeeded, so parallel guesses gain nothing.
    """
    rules = _rules(request, email.strip().lower())
    _count(rules)
    yield
    for bucket, rule in rules.items():
        row = LoginFailures.objects.filter(bucket=bucket, count__gt=0)
        if rule is ONE_GUESSER:
            row.delete()
        else:
            row.update(count=F("count") - 1, blocked_until=timezone.now())


def remember_browser(response: HttpResponseBase, email: str) -> None:
    response.set_signed_cookie(
        BROWSER_COOKIE,
        get_random_string(24),
        salt=email,
        max_age=BROWSER_LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def prune() -> None:
    LoginFailures.objects.filter(forget_at__lte=timezone.now()).delete()


def _rules(request: HttpRequest, email: str) -> dict[str, Rule]:
    browser = request.get_signed_cookie(BROWSER_COOKIE, None, salt=email, max_age=BROWSER_LIFETIME)
    address = client_address(request) or ""
    if ":" in address:  # one household has a whole IPv6 network
        address = str(ip_network(f"{address}/64", strict=False))
    named = {f"browser {browser}": ONE_GUESSER}
    if not browser:
        named = {
            f"guesser {address} {email}": ONE_GUESSER,
            f"account {email}": ACCOUNT,
            f"address {address}": ADDRESS,
        }
    return {
        salted_hmac("login", name, algorithm="sha256").hexdigest(): rule
        for name, rule in named.items()
    }


@transaction.atomic
def _count(rules: dict[str, Rule]) -> None:
    for bucket, rule in sorted(rules.items()):
        fresh = {"blocked_until": timezone.now(), "forget_at": timezone.now() + WINDOW}
        row, _ = LoginFailures.objects.select_for_update().get_or_create(fresh, bucket=bucket)
        now = timezone.now()
        if row.forget_at <= now:
            row.count, row.forget_at = 0, now + WINDOW
        elif row.count and row.blocked_until > now:
            waiting = LoginFailures.objects.filter(bucket__in=rules).latest("blocked_until")
            seconds = max(1, math.ceil((waiting.blocked_until - now).total_seconds()))
            detail = f"Too many failed logins. Try again in {seconds} seconds."
            raise RateLimited(detail, retry_after=seconds)
        row.count += 1
        row.blocked_until = now + rule.wait_after(row.count)
        row.save()
