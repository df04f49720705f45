"""A pytest plugin that gives each test process a throw-away data folder and embedded database."""

import gc
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from memoryhub.cli.startup import ALLOCATIONS_PER_COLLECTION
from memoryhub.postgres import Cluster

resources = ExitStack()


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    """Runs before Django reads its settings, so a developer's own installation is never touched."""
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    for name in list(os.environ):
        if name.startswith("MEMORYHUB_") and name != "MEMORYHUB_MODEL_CACHE_DIR":
            del os.environ[name]
    home = resources.enter_context(tempfile.TemporaryDirectory(prefix="memoryhub-test-"))
    os.environ["MEMORYHUB_HOME"] = home
    os.environ["MEMORYHUB_DATABASE_FSYNC"] = "false"
    os.environ["MEMORYHUB_DATABASE_POOL_SIZE"] = "20"
    early_config.add_cleanup(resources.close)


def pytest_configure():
    from django.conf import settings

    settings.WHITENOISE_AUTOREFRESH = True  # Or every test client would index the static files.


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef):
    """Start PostgreSQL only when a test asks for the database."""
    if fixturedef.argname == "django_db_setup":
        home = Path(os.environ["MEMORYHUB_HOME"]).resolve()
        resources.enter_context(Cluster(home, durable=False).running())
