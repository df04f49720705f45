import pytest
import time_machine

from apps.core import ratelimit
from apps.core.errors import RateLimited


def test_a_key_past_its_limit_is_told_when_to_return(api, settings):
    settings.KEY_REQUESTS_PER_MINUTE = 2
    with time_machine.travel("2030-01-01T10:00:20Z", tick=False) as clock:
        answers = [api.get("/agents") for _ in range(3)]
        clock.shift(40)
        answers.append(api.get("/agents"))

    assert [answer.status_code for answer in answers] == [200, 200, 429, 200]
    assert answers[2]["Retry-After"] == "40"


@time_machine.travel("2030-01-01T11:00:00Z", tick=False)
def test_drawing_in_lots_allows_exactly_the_limit(db):
    for _ in range(1001):
        ratelimit.spend("bucket", 1001)

    with pytest.raises(RateLimited):
        ratelimit.spend("bucket", 1001)
