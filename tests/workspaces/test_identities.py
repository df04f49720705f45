import pytest

from apps.core.errors import Problem
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Standing

AGENT = Agent(slug="helper")


def digest(user, channel=None, subscriber=None, agent=AGENT):
    return Identity.named(agent, user, channel, subscriber).digest


@pytest.mark.parametrize(
    ("channel", "one", "other"),
    [
        ("whatsapp", "+44 (20) 7946-0958", "+442079460958"),
        ("im", "(555) 010 0199", "555-010-0199"),
        ("email", "Ada Example <ADA@Example.com>", "ada@example.com"),
        ("email", '"Example, Ada" <ada@example.com>', " ada@example.com "),
        ("email", "Example, Ada [Sales] <ada@example.com>", "ada@example.com (Ada)"),
        ("email", "ada@example.com <ada@example.com>", "Ada @ Acme (HQ) <ada@example.com>"),
        ("email", '"Bo <bo@example.com>" <ada@example.com>', "<ada@example.com>"),
        ("whatsapp", "\u202a+44 20 7946 0958\u202c", "+442079460958"),
        ("preview", "anyone", None),
    ],
)
def test_spellings_of_one_person(channel, one, other):
    assert digest(one, channel) == digest(other, channel)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("ada",), ("Ada",)),
        (("ada",), ("ada ",)),
        (("555-0199",), ("5550199",)),
        (("42", "telegram"), ("42", "whatsapp")),
        (("-100200", "telegram"), ("100200", "telegram")),
        (("team-a", "slack"), ("teama", "slack")),
        (("token", "widget", "shop"), ("token", "widget", "other shop")),
        (("ada",), ("ada", None, None, Agent(slug="other"))),
    ],
)
def test_different_people(one, other):
    assert digest(*one) != digest(*other)


@pytest.mark.parametrize(
    "named",
    [
        (None,),
        ("",),
        ("  ",),
        ("a\nb",),
        ("\ud800",),
        ("x" * 256,),
        ("ada", "pigeon"),
        ("ada", "widget"),
        ("ada", "api", ""),
        ("not an address", "email"),
        ("a@example.com, b@example.com", "email"),
    ],
)
def test_what_names_nobody_is_refused(named):
    with pytest.raises(Problem):
        digest(*named)


def test_standing():
    assert Identity.named(AGENT, "ada").standing == Standing.DIRECT
    assert Identity.named(AGENT, "shop", "web").standing == Standing.SUBSCRIBER
    assert digest("shop", "web") == digest(None, "web", "shop")
    assert Identity.named(AGENT, "token", "widget", "shop").standing == Standing.NESTED


@pytest.mark.parametrize("user", ["bo@x.eu, Ada <ada@x.eu>", "Bo <bo@x.eu>, Ada <ada@x.eu>"])
def test_a_list_of_addresses_names_nobody(user):
    with pytest.raises(Problem):
        digest(user, "email")
