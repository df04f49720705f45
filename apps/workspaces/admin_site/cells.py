"""Values as the admin shows them. Everything a user wrote is escaped here or by a template."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import admin
from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from apps.workspaces.models import Agent, Subject
from apps.workspaces.pages.times import when

EXCERPT_CHARS = 200

_TONES = {
    **dict.fromkeys(["active", "ready", "done", "on", "admin", "store", "reviewed"], "good"),
    **dict.fromkeys(["failed", "revoked", "delete"], "bad"),
    **dict.fromkeys(["retired", "expired", "paused", "off", "to review", "change"], "warn"),
    **dict.fromkeys(["project", "management", "dry run", "public"], "note"),
}


class Table(NamedTuple):
    title: str
    headers: list[str]
    rows: list[list[Any]]
    next_cursor: UUID | None = None


def address(model: type[Model], id_: Any, view: str = "change") -> str:
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=[id_])


def link(model: type[Model], id_: Any, label: Any = "", view: str = "change") -> SafeString | str:
    """Without a label it shows the random end of the id."""
    if id_ is None:
        return ""
    shown = label or format_html("<code>…{}</code>", str(id_)[-8:])
    return format_html('<a class="mh-link" href="{}">{}</a>', address(model, id_, view), shown)


def agent_link(agent: Agent) -> SafeString | str:
    return link(Agent, agent.id, agent.slug)


def user_link(subject: Subject) -> SafeString | str:
    return link(Subject, subject.id, prose(subject.external_id, 48))


def prose(text: str, limit: int | None = None) -> SafeString:
    shown = f"{text[:limit]}…" if limit and len(text) > limit else text
    return format_html('<bdi class="mh-prose">{}</bdi>', shown)


def excerpt(text: str) -> SafeString:
    return prose(" ".join(text[: 2 * EXCERPT_CHARS].split()), EXCERPT_CHARS)


def aside(main: Any, detail: Any) -> SafeString:
    return format_html('{}<span class="mh-aside">{}</span>', main, detail)


def badge(word: str) -> SafeString:
    return format_html('<span class="mh-badge {}">{}</span>', _TONES.get(word, ""), word)


def switch(is_on: bool) -> SafeString:
    return badge("on" if is_on else "off")


def lines(values: Iterable[Any]) -> SafeString:
    return format_html_join("", "<div>{}</div>", ((value,) for value in values))


def counts(by_name: Mapping[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {n:,}" for name, n in by_name.items() if n)


@admin.display(description="By")
def actor(row: Any) -> Any:
    """For rows annotated with ``actor_name``."""
    return aside(prose(row.actor_name, 48), row.actor_kind) if row.actor_name else row.actor_kind


@admin.display(description="User")
def user_and_agent(row: Any) -> SafeString:
    return aside(user_link(row.subject), f"{row.subject.agent.slug} · {row.subject.channel}")


def whose(subject: Subject) -> dict[str, Any]:
    return {"User": user_link(subject), "Agent": agent_link(subject.agent)}


def time_column(field: str, heading: str) -> Any:
    return admin.display(description=heading)(lambda row: when(getattr(row, field)))


def badge_column(field: str) -> Any:
    return admin.display(description=field)(lambda row: badge(getattr(row, field)))


def text_column(field: str, heading: str = "") -> Any:
    return admin.display(description=heading or field)(lambda row: excerpt(getattr(row, field)))
