"""A pytest plugin with real servers. Tests that share one keep apart by workspace."""

from contextlib import ExitStack

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def live_workspace(server):
    """For tests that keep apart by agent."""
    return server.new_workspace()


@pytest.fixture
def start_server():
    """Starts servers for one test; takes the arguments of `Server`."""
    with ExitStack() as servers:
        yield lambda *args, **kwargs: servers.enter_context(Server(*args, **kwargs))


def pytest_configure(config):
    config.addinivalue_line("markers", "server: starts real processes, which takes seconds")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"server", "start_server"} & set(item.fixturenames):
            item.add_marker("server")
