"""Every route that takes a key, and every tool, for every caller."""

import pytest

from apps.jobs.models import Job
from tests.access import api_rules, walking
from tests.access.callers import AGENTS_KEYS, LIVE_KEYS, SIGHT

pytestmark = pytest.mark.django_db

DRAFT = {"fields": [{"name": "level", "type": "text", "visibility": "public"}]}


@pytest.mark.parametrize("caller", SIGHT)
def test_a_caller_gets_what_the_rules_say_and_no_more(world, caller, fake_llm):
    # The model repeats a chat's prompt, so what it was sent is judged like any other answer.
    fake_llm.always(lambda request: DRAFT if "A tutor" in request.text else request.text)
    has_key = caller in LIVE_KEYS
    visits = walking.visits(world, caller, api_rules.RULES)

    faults, seen = walking.judge(world, visits, has_right_status)

    assert not faults, "\n".join(faults)
    assert seen == (SIGHT[caller].markers if has_key else set())


def has_right_status(visit):
    rule, status = visit.rule, visit.response.status_code
    refused_by_mcp = '"iserror":true' in visit.text
    if visit.caller not in LIVE_KEYS:
        return status == 401
    if visit.is_allowed:
        return status == rule.status if rule.status else status < 300 and not refused_by_mcp
    if refused_by_mcp:
        return True
    if visit.caller == "foreign key":  # with none of our ids, it is about their own workspace
        return status in (400, 404) if rule.names_a_row else status < 500
    if visit.caller not in AGENTS_KEYS and "agent_id" in visit.sent:
        return status == 400  # to mem0 the agent is a filter
    if visit.caller in rule.allowed or (rule.reads and rule.allowed >= AGENTS_KEYS):
        return status == 404  # what may not be seen does not exist
    return status in (403, 404)


def test_a_pinned_key_lists_no_job_but_its_users(world):
    listed = world.clients["pinned key"].get("/api/v1/jobs").json()["results"]

    owners = Job.objects.filter(id__in=[job["id"] for job in listed]).values_list("subject_id")
    assert set(owners) == {(world.people["direct"].ids["subject_id"],)}
