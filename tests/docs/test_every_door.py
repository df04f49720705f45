from contextlib import ExitStack

import pytest

from tests.docs.doors import DOORS

TOWN = "Tromsdalen"


@pytest.fixture(scope="module")
def doors(installation):
    with ExitStack() as resources:
        yield {kind: kind(installation, resources) for kind in DOORS}


@pytest.mark.parametrize("entrance", DOORS)
def test_a_fact_from_one_door_is_found_through_all_until_it_is_forgotten(doors, entrance):
    user = f"came-by-{entrance.__name__}"

    def finding_it(whose):
        return {kind for kind, door in doors.items() if TOWN in str(door.find(whose))}

    doors[entrance].store(user, TOWN)

    assert finding_it(user) == set(DOORS)
    assert finding_it(f"neighbour-of-{user}") == set()
    doors[entrance].agent.user(user).forget()
    assert finding_it(user) == set()
