"""Everyone who might call, and what each may read. Written from docs/privacy.md, not the code."""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.test import Client

from apps.workspaces import services
from apps.workspaces.models import ApiKey, Login
from tests.support.world import PEOPLE

EVERYONE = tuple(PEOPLE)
OWNER_SIDE = ("direct", "neighbour")
SHARED = ("knowledge", "team", "fleet", "project")
SETUP = ("settings", "keyname", "account")
AGENTS = (*SHARED, "contact")


@dataclass(frozen=True)
class Sight:
    people: tuple = ()  # whose memory they reach
    others: tuple = ()  # the other markers that they may read

    @property
    def markers(self):
        return {f"zq{name}" for name in (*self.people, *self.others)}


SIGHT = {
    "anonymous": Sight(),
    "viewer": Sight((), (*SHARED, "settings")),
    "owner": Sight(OWNER_SIDE, (*AGENTS, *SETUP)),
    "admin": Sight((*OWNER_SIDE, "subscriber"), (*AGENTS, *SETUP)),
    "subscriber login": Sight(("subscriber",), ("account",)),
    "user by link": Sight(("direct",)),
    "foreign admin": Sight(),
    "management key": Sight(EVERYONE, (*AGENTS, *SETUP)),
    "read-only management key": Sight(EVERYONE, (*AGENTS, "settings", "account")),
    "agent key": Sight(OWNER_SIDE, AGENTS),
    "read-only key": Sight(OWNER_SIDE, AGENTS),
    "pinned key": Sight(("direct",), SHARED),
    "key for subscribers": Sight(EVERYONE, (*AGENTS, "account")),
    "other agent's key": Sight((), ("project",)),
    "revoked key": Sight(),
    "foreign key": Sight(),
}
MARKERS = {marker for sight in SIGHT.values() for marker in sight.markers}

# Audiences, from which the rules are made.
NOBODY = frozenset()
ANYONE = frozenset(SIGHT)
MANAGER_KEY = frozenset({"management key"})
SETTINGS_KEYS = MANAGER_KEY | {"read-only management key"}
SHARING_KEYS = MANAGER_KEY | {"agent key", "key for subscribers"}
WRITING_KEYS = SHARING_KEYS | {"pinned key"}
AGENTS_KEYS = WRITING_KEYS | SETTINGS_KEYS | {"read-only key"}  # all that reach the agent
WORKSPACE_KEYS = AGENTS_KEYS | {"other agent's key"}
LIVE_KEYS = WORKSPACE_KEYS | {"foreign key"}
ADMINS = frozenset({"admin"})
OWNERS = ADMINS | {"owner"}
MEMBERS = OWNERS | {"viewer"}
END_USERS = frozenset({"subscriber login", "user by link"})
LOGINS = MEMBERS | {"subscriber login", "foreign admin"}
FOREIGNERS = frozenset({"foreign admin", "foreign key"})


def clients(world):
    """A client for each caller, logged in or carrying its key."""

    def with_key(secret):
        return Client(raise_request_exception=False, headers={"authorization": f"Bearer {secret}"})

    def key(**options):
        return with_key(world.new_key(**options)[1])

    def logged_in(name):
        client = Client(raise_request_exception=False)
        client.force_login(Login.objects.get(email=f"{name}@example.com"))
        return client

    agent, direct = world.agent, world.people["direct"]
    by_link = Client(raise_request_exception=False)
    by_link.post(f"/me/open/{direct.ids['token']}")
    revoked, revoked_secret = world.new_key()
    services.revoke_key(world.system, revoked)
    ours = {
        "anonymous": Client(),
        "viewer": logged_in("viewer"),
        "owner": logged_in("owner"),
        "admin": logged_in("admin"),
        "subscriber login": logged_in("subscriber"),
        "user by link": by_link,
        "management key": with_key(world.key),
        "read-only management key": key(read_only=True),
        "agent key": key(agent=agent),
        "read-only key": key(agent=agent, read_only=True),
        "pinned key": key(agent=agent, pin=direct.who),
        "key for subscribers": key(agent=agent, reaches_subscribers=True),
        "other agent's key": key(agent=world.other_agent, reaches_subscribers=True),
        "revoked key": with_key(revoked_secret),
    }
    _stop_key_clocks()
    foreign_key = world.add_foreign_workspace()
    _stop_key_clocks()
    return ours | {"foreign admin": logged_in("foreign"), "foreign key": with_key(foreign_key)}


def _stop_key_clocks():
    """So that no request has a key's time of last use to write."""
    ApiKey.objects.update(last_used_at=datetime(2999, 1, 1, tzinfo=UTC))
