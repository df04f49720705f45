"""Finding users by what a member knows of them: an id, a number, an address or a name."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_, or_
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from apps.workspaces.identities import DIRECTION_MARKS, MESSENGERS, PHONE_NUMBER
from apps.workspaces.models import Agent, Channel, Subject
from apps.workspaces.selectors import known_as

MOST_WORDS = 5

# Gives an agent's rows that name their subject by this word.
Finder = Callable[[Agent, str], QuerySet[Any]]
_finders: list[Finder] = []


def finds_users(finder: Finder) -> Finder:
    """For the stores above this app, which know people by more than their ids."""
    _finders.append(finder)
    return finder


def matching(users: QuerySet[Subject], agents: Iterable[Agent], text: str) -> QuerySet[Subject]:
    """Their id holds the text, or each of its words is part of something they are known by."""
    if not (words := _words(text)):
        return users
    agents = list(agents)
    each = [reduce(or_, _named_by(agents, word)) for word in words]
    return users.filter(known_as(_id_holds(text.strip())) | reduce(and_, each))


def found_by(agent: Agent, users: Iterable[Subject], text: str) -> dict[UUID, Any]:
    """The rows, by id, through which these users were found. The caller records the read."""
    theirs = Q(subject__in=list(users))
    found = (find(agent, word) for word in _words(text) for find in _finders)
    return {row.id: row for rows in found for row in rows.filter(theirs)}


def _words(text: str) -> list[str]:
    """A phone number is one word, however it is spaced."""
    is_number = text.strip() and PHONE_NUMBER.fullmatch(text.strip(DIRECTION_MARKS))
    return [text.strip()] if is_number else text.split()[:MOST_WORDS]


def _named_by(agents: list[Agent], word: str) -> list[Q]:
    own = ("speaker", "subscriber__name")
    return [
        known_as(Q(external_id__icontains=word)),
        *(Q(**{f"{column}__icontains": word}) for column in own),
        Q(channel=Channel.WEB, subscriber__login__email__icontains=word),
        *(Q(id__in=find(agent, word).values("subject")) for agent in agents for find in _finders),
    ]


def _id_holds(text: str) -> Q:
    """Phone numbers are stored without spaces, dashes and brackets, and typed with them."""
    found = Q(external_id__icontains=text)
    digits = "".join(filter(str.isdigit, text))
    if digits and PHONE_NUMBER.fullmatch(text.strip(DIRECTION_MARKS)):
        found |= Q(channel__in=MESSENGERS, external_id__contains=digits)
    return found
