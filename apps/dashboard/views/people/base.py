"""A person's pages serve two readers: a member under /agents, and the person under /me."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from apps.conversations.models import OpenRequest
from apps.core.errors import NotFound
from apps.privacy import selectors as privacy
from apps.privacy.models import Hold, Receipt
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.pages.base import (
    PageRequest,
    View,
    admit,
    ask_to_log_in,
    is_partial,
    offer_switch,
    open_page,
    page,
)
from apps.workspaces.pages.end_users import end_user, visited_subject_id
from apps.workspaces.sessions import current_member

# Each tab's address, with its label for a member and, if they have it, for the person.
TABS = [
    ("glance", "At a glance", ""),
    ("notes", "Notes", "Notes"),
    ("profile", "Profile", "Profile"),
    ("threads", "Threads", "Conversations"),
    ("attachments", "Attachments", "Files"),
    ("recalls", "What the agent saw", ""),
    ("timeline", "Timeline", ""),
    ("insights", "Insights", ""),
]


@dataclass(frozen=True)
class Person:
    """Whose pages these are, and who reads them."""

    caller: Caller
    who: Identity
    subject_id: UUID | None  # None for a subscriber who has said nothing yet

    @classmethod
    def of(cls, caller: Caller, subject_id: UUID) -> "Person":
        return cls(caller, Identity.of(access.subject(caller, subject_id)), subject_id)

    @property
    def is_reader(self) -> bool:
        return self.caller.kind == "user"

    @property
    def frame(self) -> str:
        return "people/own_frame.html" if self.is_reader else "people/member_frame.html"

    @cached_property
    def is_paused(self) -> bool:
        return selectors.is_paused(self.who)

    @cached_property
    def subject(self) -> Subject | None:
        return access.find_subject(self.caller, self.who)

    @property
    def holds(self) -> QuerySet[Receipt]:
        """Their erasures that the reader can still undo."""
        theirs = Hold.is_on(self.who.agent.id, self.who.digest, "hold__")
        return privacy.undoable(self.caller).filter(theirs)

    @property
    def open_requests(self) -> QuerySet[OpenRequest]:
        return privacy.open_requests(self.caller, self.who.agent).filter(subject=self.subject_id)

    @property
    def audit_ids(self) -> dict[str, Any]:
        return {"agent_id": self.who.agent.id, "subject_id": self.subject_id}

    def url(self, name: str, *args: Any) -> str:
        if self.is_reader:
            return reverse(f"me:{name}", args=args)
        return reverse(f"user:{name}", args=[self.who.agent.slug, self.subject_id, *args])

    def render(self, request: PageRequest, template: str, **context: Any) -> HttpResponse:
        """``tab`` names the tab that the page belongs under."""
        labels = [(name, own if self.is_reader else label) for name, label, own in TABS]
        tabs = [(self.url(name), text, name == context.get("tab")) for name, text in labels if text]
        agent = self.who.agent
        shared = {"person": self, "agent": agent, "tabs": tabs}
        return render(request, f"people/{template}.html", shared | context)


def person_page(needs: Ability, *, methods: tuple[str, ...] = ("GET",)) -> Callable[[View], View]:
    """The view takes a ``Person`` after the request, in place of the path's agent and subject."""

    def decorate(view: View) -> View:
        @page(needs, methods=methods)
        def for_member(request: PageRequest, slug: str, subject_id: UUID, **path: Any) -> Any:
            person = Person.of(request.caller, subject_id)
            if person.who.agent.slug != slug:
                raise NotFound("There is no such user.")
            return view(request, person, **path)

        @open_page(needs, methods=methods)
        @wraps(view)
        def for_either(request: PageRequest, **path: Any) -> HttpResponseBase:
            if "subject_id" in path:
                return for_member(request, **path)
            caller = end_user(request)
            if not (caller and caller.pin):
                return _ask_for_link(request)
            admit(request, caller, needs)
            return view(request, Person(caller, caller.pin, caller.id), **path)

        return for_either

    return decorate


def cited_page(*any_of: Ability) -> Callable[[View], View]:
    """Where a citation leads. One browser can be both a member's and an end user's: each tries."""

    def decorate(view: View) -> View:
        @open_page(any_of[0])
        @wraps(view)
        def for_anyone(request: PageRequest, **path: Any) -> HttpResponseBase:
            member = current_member(request)
            callers = [Caller.for_member(member) if member else None, end_user(request)]
            if not (request.user.is_authenticated or any(callers)):
                return ask_to_log_in(request)

            def show(caller: Caller) -> HttpResponseBase:
                if not any(map(caller.can, any_of)):
                    raise NotFound("There is no such memory.")
                request.caller = caller
                return view(request, **path)

            for caller in filter(None, callers):
                with suppress(NotFound):
                    return show(caller)
            if offer := offer_switch(request, show):
                return offer
            raise NotFound("There is no such memory.")

        return for_anyone

    return decorate


def visitor_with_hold(request: PageRequest) -> Caller | None:
    """Someone who was erased during their visit. All that they can do is settle that erasure."""
    visited = visited_subject_id(request)
    for hold in privacy.holds_of_erased(UUID(visited)) if visited else ():
        nameless = Identity(hold.agent, "", "", "", hold.digest, hold.receipt.standing)
        return Caller.for_person(nameless, hold.receipt.subject_id)
    return None


def _ask_for_link(request: PageRequest) -> HttpResponse:
    if (caller := visitor_with_hold(request)) and not is_partial(request):
        for receipt in privacy.undoable(caller).filter(kind=Receipt.Kind.USER)[:1]:
            return render(request, "people/erased.html", {"receipt": receipt})
    if is_partial(request):
        return ask_to_log_in(request)
    return render(request, "people/closed.html")
