from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from apps.workspaces import access, finding, selectors, services
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject, Subscriber
from apps.workspaces.models.subjects import MEMBERS_CHANNELS
from apps.workspaces.pages.times import when


class UserFilters(Filters):
    channel = choice("Channel", MEMBERS_CHANNELS)


@admin.register(Subject)
class UserAdmin(ScopedAdmin):
    title = "Users"
    intro = "A subscriber's own visitors are counted under Subscribers, and never shown."
    empty = "A user appears when an agent first hands over something they said."
    filters = UserFilters
    agent_path, audited_as = "agent_id", "user"
    search_fields = ["external_id"]
    search_help_text = "Id, name, address or public profile value"
    list_display = [
        *(cells.text_column("external_id", "User"), "agent", "channel", "learning"),
        cells.time_column("last_seen_at", "Last seen"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Subject]:
        return selectors.all_subjects(caller).select_related("agent__workspace")

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> Any:
        return finding.matching(queryset, access.agents(request.caller), search_term), False

    @admin.display(description="Learning")
    def learning(self, user: Any) -> Any:
        return cells.badge("paused") if user.paused else cells.switch(user.agent.remembers)

    def heading(self, user: Subject) -> str:
        return user.external_id

    def facts(self, caller: Caller, user: Subject) -> dict[str, Any]:
        return {
            "Agent": cells.agent_link(user.agent),
            "Channel": user.get_channel_display(),
            "Subscriber": cells.link(Subscriber, user.subscriber_id, "Their subscription"),
            "Learning": self.learning(user),
            "First seen": when(user.created_at),
            "Last seen": when(user.last_seen_at),
        }

    @Button("Pause", "pause", at_once=True, when=lambda user: not user.paused)
    def pause(self, request: Any, user: Subject) -> Any:
        services.set_paused(request.caller, Identity.of(user), True)
        return self.done(request, "Paused. What is known is still served; nothing is added.", user)

    @Button("Resume", "resume", at_once=True, when=lambda user: user.paused)
    def resume(self, request: Any, user: Subject) -> Any:
        services.set_paused(request.caller, Identity.of(user), False)
        return self.done(request, "Learning has resumed.", user)


@admin.register(Subscriber)
class SubscriberAdmin(ScopedAdmin):
    title = "Subscribers"
    empty = "Register subscribers on the agent's Memory page in the dashboard, or through the API."
    agent_path, audited_as = "agent_id", "subscriber"
    search_fields = ["external_id", "name", "login__email"]
    search_help_text = "Id, name or email"
    list_display = [
        cells.text_column("external_id", "Subscriber"),
        "name",
        "agent",
        "login",
        "visitor_count",
    ]

    def rows(self, caller: Caller) -> QuerySet[Subscriber]:
        return selectors.all_subscribers(caller).select_related("agent")

    @admin.display(description="Visitors")
    def visitor_count(self, subscriber: Any) -> str:
        return f"{subscriber.visitors:,}"

    def heading(self, subscriber: Subscriber) -> str:
        return subscriber.name or subscriber.external_id

    def facts(self, caller: Caller, subscriber: Subscriber) -> dict[str, Any]:
        own = access.subjects(caller).filter(subscriber=subscriber)
        return {
            "Id": cells.prose(subscriber.external_id),
            "Agent": cells.agent_link(subscriber.agent),
            "Login": subscriber.login or "None",
            "Their memory": cells.lines(map(cells.user_link, own)),
            "Visitors": cells.aside(
                self.visitor_count(subscriber), "Members see only their number."
            ),
        }

    @Button("Reset password", "reset", when=lambda subscriber: subscriber.login_id)
    def reset(self, request: Any, subscriber: Subscriber) -> Any:
        return prompts.offer_reset_link(self, request, subscriber)
