import pytest

from tests.access import callers
from tests.support.world import built


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with built(django_db_blocker) as world:
        world.clients = callers.clients(world)
        yield world
