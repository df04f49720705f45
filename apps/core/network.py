"""Who is at the other end of a request. Forwarding headers count only from configured proxies."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest

Address = IPv4Address | IPv6Address


def client_address(request: HttpRequest) -> str | None:
    """The nearest address that is not a trusted proxy: a valid IP address, or None if unknown."""
    address = _parse(request.META.get("REMOTE_ADDR", ""))
    # Each proxy appends its caller, so anything further left may be made up by the client.
    hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    while hops and _is_proxy(address) and (earlier := _parse(hops.pop())):
        address = earlier
    return str(address) if address else None


def public_url(request: HttpRequest, path: str) -> str:
    """A link that someone else can open."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def came_through_proxy(request: HttpRequest) -> bool:
    return _is_proxy(_parse(request.META.get("REMOTE_ADDR", "")))


def _is_proxy(address: Address | None) -> bool:
    return address is not None and any(address in proxy for proxy in settings.TRUSTED_PROXIES)


def _parse(text: str) -> Address | None:
    try:
        address = ip_address(text.strip().partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
