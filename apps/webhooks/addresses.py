"""Where a webhook may point. Whoever registers one must not reach the server's own network."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings

from apps.core.errors import Invalid, Refused
from apps.core.network import Address

_PUBLIC_V6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def parsed(url: str) -> httpx.URL:
    try:
        found = httpx.URL(url)
        is_sound = found.scheme in ("http", "https") and found.host and not found.userinfo
        found.raw_host.decode().encode("idna")  # the resolver does, and refuses an empty label
    except (httpx.InvalidURL, UnicodeError):
        is_sound = False
    if not is_sound or not 0 <= (found.port or 0) < 2**16:
        raise Invalid("'url' is an http or https address, without a login in it.", field="url")
    return found


def allowed_addresses(url: httpx.URL) -> list[Address]:
    """Connect to these and not to the name, which could resolve differently a second time.

    Raises OSError for a name that does not resolve.
    """
    host = url.raw_host.decode()
    try:
        found = [ip_address(host)]
    except ValueError:
        found = resolve(host)
    if not all(map(is_allowed, found)):
        raise Refused(
            "This address is not public. The operator can allow its network in "
            "MEMORYHUB_WEBHOOK_NETWORKS.",
            code="address_not_allowed",
            field="url",
        )
    return found


def resolve(host: str) -> list[Address]:
    answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [ip_address(answer[4][0]) for answer in answers]


def is_allowed(address: Address) -> bool:
    if isinstance(address, IPv6Address):  # some stand for an IPv4 address
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if any(address in network for network in settings.WEBHOOK_NETWORKS):
        return True
    is_unicast = address in _PUBLIC_V6 if address.version == 6 else not address.is_multicast
    return address.is_global and is_unicast
