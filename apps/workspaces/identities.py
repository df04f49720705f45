"""How each channel names a person."""

import hmac
import json
import re
import unicodedata
from dataclasses import dataclass, field
from email.utils import getaddresses
from uuid import UUID

from apps.core import limits
from apps.core.errors import Invalid, Refused
from apps.workspaces.models import Agent, Channel, LinkedIdentity, Standing, Subject

PREVIEW_USER = "preview"
MESSENGERS = (Channel.WHATSAPP, Channel.TELEGRAM, Channel.SLACK, Channel.IM)
PHONE_NUMBER = re.compile(r"\(?\+?[\d\s()\[\]‐-―-]+")
# Address books put these around a number, and they come along when it is copied.
DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# Any display name, unless it is the first of a list of addresses.
NAMED_ADDRESS = re.compile(
    r'(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^"()<>@]|@(?![^<]*[,;]))*<(?P<address>[^<>]+)>'
)


@dataclass(frozen=True)
class Identity:
    """A person whom an agent may or may not know yet. Get one from ``access.identify``."""

    agent: Agent
    channel: str
    user: str
    subscriber: str
    digest: str
    standing: str
    # Set if they were named by a linked identity. The fields above are then their subject's.
    link: LinkedIdentity | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return f"<Identity on {self.channel}>"

    @property
    def via(self) -> UUID | None:
        return self.link.id if self.link else None

    @property
    def as_named(self) -> "Identity":
        """The identity that the caller gave, as if it were linked to none."""
        if not self.link:
            return self
        channel, user, digest = self.link.channel, self.link.external_id, self.link.digest
        side = standing(user, channel, self.subscriber)
        return Identity(self.agent, channel, user, self.subscriber, digest, side)

    @classmethod
    def of(cls, subject: Subject, link: LinkedIdentity | None = None) -> "Identity":
        subscriber = subject.subscriber.external_id if subject.subscriber else ""
        return cls(
            subject.agent,
            subject.channel,
            subject.external_id,
            subscriber,
            subject.digest,
            subject.standing,
            link,
        )

    @classmethod
    def named(
        cls,
        agent: Agent,
        user: str | None,
        channel: str | None = None,
        subscriber: str | None = None,
    ) -> "Identity":
        channel = channel or Channel.API
        if channel not in Channel.values:
            raise Invalid(f"'channel' is one of {', '.join(Channel.values)}.", field="channel")
        if subscriber is not None:
            check_external_id(subscriber, "subscriber")
        if channel == Channel.PREVIEW:
            user, subscriber = PREVIEW_USER, None
        elif channel == Channel.WEB:
            user = subscriber if user is None else user
            subscriber = subscriber or user
        elif channel == Channel.WIDGET and not subscriber:
            raise Invalid("The widget channel needs a 'subscriber'.", field="subscriber")
        if user is None:
            raise Invalid(
                "'user' is required: without it, strangers would share one memory.",
                code="user_required",
                field="user",
            )
        check_external_id(user, "user")
        user, subscriber = _normalised(user, channel), subscriber or ""
        name = json.dumps([subscriber, channel, user]).encode()
        digest = hmac.new(agent.identity_key.encode(), name, "sha256").hexdigest()
        return cls(agent, channel, user, subscriber, digest, standing(user, channel, subscriber))


def standing(user: str, channel: str, subscriber: str) -> str:
    if not subscriber:
        return Standing.DIRECT
    return Standing.SUBSCRIBER if (channel, user) == (Channel.WEB, subscriber) else Standing.NESTED


def check_external_id(value: str, field: str) -> None:
    if not value.strip():
        raise Invalid(f"'{field}' may not be blank.", field=field)
    if len(value) > limits.NAME_CHARS:
        raise Refused(
            f"'{field}' may have {limits.NAME_CHARS} characters.", code="too_long", field=field
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in value):
        raise Invalid(f"'{field}' holds a control character or broken Unicode.", field=field)


def _normalised(user: str, channel: str) -> str:
    if channel == Channel.EMAIL:
        return _address(user)
    if channel in MESSENGERS:
        user = user.strip().strip(DIRECTION_MARKS) or user
        digits = "".join(character for character in user if character.isdigit())
        # A leading minus is part of the id: it marks a Telegram group.
        if digits and PHONE_NUMBER.fullmatch(user) and not user.startswith("-"):
            return f"+{digits}" if "+" in user else digits
    return user


def _address(user: str) -> str:
    # What getaddresses makes of an unquoted name such as "[Sales] Jo" varies between Pythons.
    if named := NAMED_ADDRESS.fullmatch(user.strip()):
        user = named["address"]
    addresses = [address for _, address in getaddresses([user]) if "@" in address]
    if len(addresses) != 1:
        raise Invalid("On the email channel, 'user' is one email address.", field="user")
    return addresses[0].lower()[: limits.NAME_CHARS]
