"""Every page and admin view, for every kind of browser."""

import pytest
from django.test import Client

from tests.access import page_rules, walking
from tests.access.callers import ANYONE, LIVE_KEYS, SIGHT
from tests.support import changes

pytestmark = pytest.mark.django_db

# A key opens no page, so the strongest stands for them all.
CALLERS = [*(name for name in SIGHT if "key" not in name), "management key"]


@pytest.fixture(autouse=True)
def _room_for_every_caller(settings):
    settings.PUBLIC_REQUESTS_PER_MINUTE = 1000


@pytest.mark.parametrize("caller", CALLERS)
def test_a_browser_gets_what_the_rules_say_and_no_more(world, caller):
    visits = walking.visits(world, caller, page_rules.RULES)

    faults, seen = walking.judge(world, visits, has_right_status)

    assert not faults, "\n".join(faults)
    assert seen == (set() if caller in LIVE_KEYS else SIGHT[caller].markers)


def has_right_status(visit):
    rule, status = visit.rule, visit.response.status_code
    if status == 405:
        return True  # whoever asks
    if visit.is_allowed and rule.status:
        return status == rule.status
    if visit.is_allowed:
        return status < 400 or (rule.method == "POST" and status in (400, 409, 422))
    if has_template(visit, "people/not_about_you.html"):
        return True  # an end user is told this of any id that is not theirs
    if rule.address.startswith("/chat/"):
        return status in (400, 403, 404)
    if visit.caller in rule.allowed:
        return status == 404  # what may not be seen does not exist
    if visit.caller == "foreign admin" and not (rule.names_a_row or rule.address.startswith("/me")):
        return status < 500  # it is about their own workspace
    leads_away = visit.response.get("Location", "").startswith(("/login", "/me"))
    return status in (403, 404, 410) or leads_away or has_template(visit, "people/closed.html")


def has_template(visit, name):
    return any(each.name == name for each in visit.response.templates)


@pytest.mark.parametrize("caller", ["admin", "user by link"])
def test_no_form_is_taken_without_its_csrf_token(world, caller):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies.load(world.clients[caller].cookies)
    posts = [rule for rule in page_rules.RULES if rule.form and caller in rule.allowed]

    def status(rule):
        with changes.undone():
            return browser.generic(**rule.request(world, world.people["direct"])).status_code

    assert [rule.line for rule in posts if status(rule) != 403] == []
    assert len(posts) > sum(rule.allowed == ANYONE for rule in posts)
