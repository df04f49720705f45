import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from apps.workspaces import backoff
from apps.workspaces.models import LoginFailures
from tests.conftest import PASSWORD
from tests.support.scan import tables_holding


@pytest.fixture(autouse=True)
def clock(workspace):
    with time_machine.travel(timezone.now(), tick=False) as traveller:
        yield traveller


def log_in(password=PASSWORD, *, email="admin@example.com", address="192.0.2.1", client=None):
    form = {"username": email, "password": password}
    return (client or Client()).post("/login", form, REMOTE_ADDR=address)


def test_waits_double_and_a_success_clears_them(clock):
    assert [log_in("wrong").status_code for _ in range(5)] == [200] * 5
    for wait in (5, 10, 20):
        refused = log_in(email=" Admin@Example.com")
        assert (refused.status_code, refused["Retry-After"]) == (429, str(wait))
        assert f"Try again in {wait} seconds" in refused.text
        clock.shift(wait)
        log_in("wrong")
    clock.shift(40)
    assert log_in().status_code == log_in().status_code == 302


def test_a_stranger_does_not_lock_the_owner_out(clock):
    for _ in range(15):
        clock.shift(200)
        log_in("wrong", address="198.51.100.7")
    clock.shift(backoff.ACCOUNT.longest_wait)
    assert log_in(address="198.51.100.7").status_code == 429
    assert log_in().status_code == 302


def test_guesses_from_many_addresses_wait_but_a_known_browser_does_not():
    known = Client()
    log_in(client=known)
    codes = [log_in("wrong", address=f"198.51.100.{n}").status_code for n in range(11)]
    assert codes == [200] * 10 + [429]
    assert log_in(client=known).status_code == 302


def test_one_network_cannot_try_many_accounts_and_nothing_names_it(clock):
    codes = [
        log_in("wrong", email=f"zq7user{n}@example.com", address=f"2001:db8::{n + 1}").status_code
        for n in range(21)
    ]
    assert codes == [200] * 20 + [429]
    assert not tables_holding("zq7user") | tables_holding("2001:db8")
    clock.shift(backoff.WINDOW)
    backoff.prune()
    assert not LoginFailures.objects.exists()


def test_logins_that_succeed_are_never_held_back():
    assert {log_in().status_code for _ in range(25)} == {302}


@pytest.mark.parametrize("email", ["", "a\x00b", "x" * 5000])
def test_odd_names_get_the_form_back(email):
    assert log_in(email=email).context["form"].errors


def test_a_page_that_is_rate_limited_says_how_long_to_wait(client, db, settings):
    settings.PUBLIC_REQUESTS_PER_MINUTE = 0
    refused = client.get("/password/forgot", REMOTE_ADDR="127.0.0.3")
    assert refused.status_code == 429
    assert 0 < int(refused["Retry-After"]) <= 60
