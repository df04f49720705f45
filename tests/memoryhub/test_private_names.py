"""A few of our classes rely on names that their libraries keep private.

An override of a method that is gone would never be called, and nothing else would say so.
"""

import inspect
import re

import psycopg
import pytest

from apps.workspaces.admin_site.site import WorkspaceSite
from apps.workspaces.api.schema import Schema
from apps.workspaces.services.passwords import _Tokens
from memoryhub.backend.base import DatabaseWrapper
from memoryhub.broker.transport import Channel, Transport

OVERRIDDEN = {
    Channel: ["_new_queue", "_maybe_enable_notify", "_put", "_get", "_get_bulk"],
    Transport: ["_create_pgmq_client", "_get_notify_waiter"],
    DatabaseWrapper: ["_close"],
    Schema: ["_get_filter_parameters", "_map_serializer"],
    _Tokens: ["_make_hash_value"],
}
USED = {
    Transport: ["_register_notify_queue", "_pgmq_client", "_notify_waiter", "_NotifyWaiter"],
    DatabaseWrapper: ["_connection_pools", "_pool"],
    WorkspaceSite: ["_registry"],
    psycopg.Cursor: ["_reset"],
}


def pairs(names_by_class):
    return [(ours, name) for ours, names in names_by_class.items() for name in names]


@pytest.mark.parametrize(("ours", "name"), pairs(OVERRIDDEN))
def test_an_overridden_method_is_still_there_with_its_parameters(ours, name):
    theirs = getattr(ours.__base__, name)

    assert name in vars(ours)
    assert [*inspect.signature(theirs).parameters] == [
        *inspect.signature(getattr(ours, name)).parameters
    ]


@pytest.mark.parametrize(("ours", "name"), pairs(USED))
def test_the_library_still_uses_a_name_that_we_read(ours, name):
    source = "".join(inspect.getsource(base) for base in ours.__mro__[1:-1])

    assert re.search(rf"\b{name}\b", source)
