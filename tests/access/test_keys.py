"""Every route that takes a key, and every tool, for every caller."""

import pytest

from apps.core.models import Job
from apps.integrations import tools
from tests.access import api_rules, walking
from tests.access.callers import AGENTS_KEYS, LIVE_KEYS, SIGHT

pytestmark = pytest.mark.django_db


def test_every_tool_has_a_rule():
    assert set(api_rules.TOOLS) == set(tools.TOOLS)
    assert set(api_rules.MANAGEMENT_TOOLS) == set(tools.MANAGEMENT_TOOLS)


@pytest.mark.parametrize("caller", SIGHT)
def test_a_caller_gets_what_the_rules_say_and_no_more(world, caller):
    faults, seen = [], set()
    # Without a key, whom a request names is never looked at.
    for visit in walking.visits(
        world, caller, api_rules.RULES, only_one_person=caller not in LIVE_KEYS
    ):
        seen |= visit.markers
        found = [
            *wrong_status(visit),
            *walking.leaks(world, visit),
            *walking.forbidden_changes(world, visit),
        ]
        faults += [f"{fault}: {visit}" for fault in found]

    assert not faults, "\n".join(faults)
    assert seen == (SIGHT[caller].markers if caller in LIVE_KEYS else set())


def wrong_status(visit):
    rule, status = visit.rule, visit.response.status_code
    refused_by_mcp = '"iserror":true' in visit.text
    if visit.caller not in LIVE_KEYS:
        right = status == 401
    elif visit.is_allowed:
        right = status == rule.status if rule.status else status < 300 and not refused_by_mcp
    elif visit.caller == "foreign key":
        # A request with none of our ids in it is about their own workspace.
        by_id = any(name.endswith("_id") for name in rule.names)
        right = status in (400, 404) or refused_by_mcp if by_id else status < 500
    elif refused_by_mcp:
        right = True
    elif visit.caller not in AGENTS_KEYS and "agent_id" in visit.sent:
        right = status == 400  # mem0's `agent_id` is a filter
    elif visit.caller in rule.allowed or (rule.reads and rule.allowed >= AGENTS_KEYS):
        right = status == 404  # what may not be seen does not exist
    else:
        right = status in (403, 404)
    if not right:
        yield "wrong status"


def test_a_pinned_key_lists_no_job_but_its_users(world):
    listed = world.clients["pinned key"].get("/api/v1/jobs").json()["results"]

    owners = Job.objects.filter(id__in=[job["id"] for job in listed]).values_list("subject_id")
    assert set(owners) == {(world.people["direct"].ids["subject_id"],)}
