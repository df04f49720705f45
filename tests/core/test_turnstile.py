import threading
import time

from apps.core.turnstile import Turnstile


def arrive(turnstile, entered, name):
    def enter():
        with turnstile.turn():
            entered.append(name)

    last = turnstile._last_in_line
    thread = threading.Thread(target=enter)
    thread.start()
    while turnstile._last_in_line is last:
        time.sleep(0.001)
    return thread


def test_those_who_wait_go_in_the_order_that_they_came():
    turnstile, entered = Turnstile(1, patience=60), []
    with turnstile.turn():
        threads = [arrive(turnstile, entered, number) for number in range(10)]
        assert entered == []
    for thread in threads:
        thread.join()
    assert entered == list(range(10))


def test_a_slow_one_does_not_hold_up_the_rest():
    turnstile, entered = Turnstile(1, patience=0.01), []
    with turnstile.turn():
        arrive(turnstile, entered, "next").join(10)
        assert entered == ["next"]
