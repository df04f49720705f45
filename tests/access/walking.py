"""Sends a rule's request as one caller, and lists what the answer got wrong."""

import re
from copy import deepcopy
from dataclasses import dataclass

from django.http import HttpResponseBase

from tests.access.callers import FOREIGNERS, LIVE_KEYS, MARKERS, SIGHT
from tests.support import changes

# An agent's read also counts the use of what it was served, and of the model.
USAGE = {"memories_note", "learning_tokenusage"}
# The audit log names rows by id, and is open to these.
AUDITORS = ("admin", "management key")


@dataclass
class Visit:
    caller: str
    rule: object
    person: object
    in_reach: bool
    sent: str
    response: HttpResponseBase
    text: str  # the answer's headers and body
    changes: changes.Changes

    @property
    def is_allowed(self):
        return self.caller in self.rule.allowed and self.in_reach

    @property
    def markers(self):
        """Those that it was told, and did not send itself."""
        return {each for each in MARKERS if each in self.text and each not in self.sent}

    def __str__(self):
        body = re.sub(r"\s+", " ", self.text.partition("\n")[2])[:160]
        body = self.response.get("Location", "") if body.startswith("<") or not body else body
        return f"{self.rule.line} [{self.person.name}] -> {self.response.status_code} {body}"


def visits(world, caller, rules):
    reach = SIGHT[caller].people
    for rule in rules:
        if not rule.is_personal(world):
            yield visit(world, caller, rule, "direct", in_reach=True)
            continue
        if caller in rule.allowed:
            # The neighbour is there for those who reach only the direct user.
            names = [name for name in rule.people if name != "neighbour" or name not in reach]
        else:
            names = reach[:1] or ["direct"]
        for name in names:
            yield visit(world, caller, rule, name, in_reach=name in reach)


def visit(world, caller, rule, name, *, in_reach):
    client, person = world.clients[caller], world.people[name]
    request, cookies = rule.request(world, person), deepcopy(client.cookies)
    with changes.undone(ignoring=changes.TRACES) as changed:
        response = client.generic(**request)
        body = response.getvalue().decode(errors="replace")
    client.cookies = cookies
    text = f"{dict(response.headers)}\n{body}".lower()
    return Visit(caller, rule, person, in_reach, str(request), response, text, changed)


def judge(world, visits, has_right_status):
    """What went wrong, and the markers that were shown."""
    faults, seen = [], set()
    for visit in visits:
        seen |= visit.markers
        found = [*leaks(world, visit), *forbidden_changes(world, visit), *shown_inline(visit)]
        if not has_right_status(visit):
            found.append("wrong status")
        faults += [f"{fault}: {visit}" for fault in found]
    return faults, seen


def shown_inline(visit):
    """Files and exports are the answers that stream. None may run as a page of ours."""
    response = visit.response
    is_download = response.get("Content-Disposition", "").startswith("attachment")
    if response.streaming and not (is_download and response["X-Content-Type-Options"] == "nosniff"):
        yield "is shown inline"


def leaks(world, visit):
    sight = SIGHT[visit.caller]
    for marker in visit.markers - sight.markers:
        yield f"shows {marker}"
    if visit.caller in AUDITORS:
        return
    for person in world.people.values():
        if person.name not in sight.people:
            for id_ in person.row_ids:
                if id_ in visit.text and id_ not in visit.sent:
                    yield f"shows an id of {person.name}"
                    break


def forbidden_changes(world, visit):
    changed = visit.changes
    if visit.caller in FOREIGNERS:  # they may change their own workspace
        tables = {table for table, lost in changed.lost.items() if lost & world.rows[table]}
    elif not visit.is_allowed:
        tables = changed.tables
    elif visit.rule.reads:
        tables = changed.tables - (USAGE if visit.caller in LIVE_KEYS else set())
    else:
        tables = set()
    if tables:
        yield f"changes {sorted(tables)}"
