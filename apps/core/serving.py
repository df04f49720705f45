"""What may be served. Each model states its rule once, as ``RULE``.

Querysets, prepared statements, pages and cleanup all take it from there, so they cannot disagree.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from django.db.models import Q


class Retention(Protocol):
    def retained_since(self) -> datetime: ...


@dataclass(frozen=True, eq=False)
class Rule:
    """A row is *kept* until retention runs out, and *served* if its state also allows that.

    ``via`` is the lookup that leads to the row from another model.
    """

    clock: str  # the column from which retention counts
    pin: str = ""  # the column that exempts a row from retention
    state: Mapping[str, str] = field(default_factory=dict)  # what its columns must hold

    def kept(self, agent: Retention, via: str = "") -> Q:
        in_time = _lookup(via, f"{self.clock}__gte", agent.retained_since())
        return in_time | _lookup(via, self.pin, True) if self.pin else in_time

    def served(self, agent: Retention, via: str = "") -> Q:
        states = (_lookup(via, name, value) for name, value in self.state.items())
        return Q(*states) & self.kept(agent, via)

    def expired(self, agent: Retention) -> Q:
        return self.unpinned & Q((f"{self.clock}__lt", agent.retained_since()))

    @property
    def unpinned(self) -> Q:
        return Q((self.pin, False)) if self.pin else Q()

    def has_expired(self, row: Any, agent: Retention) -> bool:
        is_pinned = bool(self.pin and getattr(row, self.pin))
        return not is_pinned and getattr(row, self.clock) < agent.retained_since()

    def sql(self, alias: str, *, by_id: bool = False) -> str:
        """``served`` as a condition for a prepared statement, which also takes ``params``.

        ``by_id`` hides it from the planner, so that the one plan fetches the rows by their ids.
        """
        pinned = f" OR {alias}.{self.pin}" if self.pin else ""
        states = "".join(f" AND {alias}.{name} = '{value}'" for name, value in self.state.items())
        condition = f"({alias}.{self.clock} >= %(kept_since)s{pinned}){states}"
        return f"coalesce({condition}, false)" if by_id else condition

    def params(self, agent: Retention) -> dict[str, Any]:
        return {"kept_since": agent.retained_since()}


def _lookup(via: str, name: str, value: Any) -> Q:
    return Q((f"{via}__{name}" if via else name, value))
