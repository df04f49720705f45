"""A pytest plugin with real servers. Tests that share one keep apart by workspace."""

from contextlib import ExitStack

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def start_server():
    """Starts servers for one test; takes the arguments of `Server`."""
    with ExitStack() as servers:
        yield lambda *args, **kwargs: servers.enter_context(Server(*args, **kwargs))
