import pytest
from django.test import Client

SITE = "https://shop.example.com"


class Browser:
    """Keeps a token and a memory between calls, as the widget's script does."""

    def __init__(self, door, origin):
        self.door, self.client, self.kept = door, Client(headers={"origin": origin}), {}

    def post(self, action, **more):
        response = self.client.post(f"{self.door}/{action}", self.kept | more, "application/json")
        self.kept |= {k: v for k, v in response.json().items() if k in ("token", "memory")}
        return response

    def say(self, text):
        if "token" not in self.kept:
            self.post("open")
        response = self.post("say", text=text)
        assert response.status_code == 200, response.content
        return response.json()


@pytest.fixture
def visit(api, agent, settings, monkeypatch):
    """Opens every door, and gives a new browser at the one that is named."""
    settings.PUBLIC_REQUESTS_PER_MINUTE = 199
    monkeypatch.setattr("apps.integrations.widget.visits.SECONDS_TO_LEARN", 0)
    doors = dict.fromkeys(
        ("page_enabled", "plain_widget_enabled", "subscriber_widget_enabled"), True
    )
    api.patch("/agents/helper/public", allowed_origins=[SITE], **doors)

    def browser(door, origin=None):
        usual = "http://testserver" if door == "page" else SITE
        return Browser(f"/chat/{agent.id}/{door}", usual if origin is None else origin)

    return browser


@pytest.fixture
def schema(api, agent):
    fields = [
        {
            "name": "city",
            "type": "text",
            "description": "City they live in",
            "visibility": "private",
        },
        {
            "name": "name",
            "type": "text",
            "description": "The user's own name",
            "visibility": "public",
        },
    ]
    assert api.put("/agents/helper/schema", fields=fields).status_code == 200
