import pytest


def test_a_new_agent_has_the_documented_defaults(api):
    agent = api.post("/agents", slug="desk", name="Desk").json()

    off = {name for name, value in agent.items() if value is False}
    assert off == {"compression", "sensitive_topics"}
    assert (agent["retention_days"], agent["review_idle_minutes"]) == (90, 180)


def test_a_slug_is_used_once_in_a_workspace(api, agent):
    assert api.post("/agents", slug="helper").json()["code"] == "slug_taken"


def test_a_change_leaves_other_settings_alone(api, agent):
    api.patch("/agents/helper", retention_days=None, auto_extract=False)
    changed = api.patch("/agents/helper", sensitive_topics=True).json()

    assert (changed["retention_days"], changed["auto_extract"]) == (None, False)
    assert changed["sensitive_topics"] is True


@pytest.mark.parametrize(
    "change", [{"retention_days": 7}, {"memory_enabled": "no"}, {"slug": "new"}, {"name": ""}]
)
def test_a_wrong_setting_is_refused_by_name(api, agent, change):
    response = api.patch("/agents/helper", **change)

    assert response.status_code == 400
    assert response.json()["field"] in change


def test_an_agent_key_reaches_no_settings_keys_or_audit(key_api):
    key = key_api()

    for path in ("/agents/helper", "/agents/helper/keys", "/audit", "/workspace"):
        assert key.get(path).status_code == 403


def test_a_subscriber_is_listed_with_a_count_of_visitors(api, agent):
    api.post("/agents/helper/notes", user="v1", channel="widget", subscriber="shop", text="x")
    made = api.post("/agents/helper/subscribers", subscriber="shop", name="The Shop")

    assert (made.status_code, made.json()["visitors"]) == (201, 1)
    assert len(api.get("/agents/helper/subscribers").json()["results"]) == 1


def test_a_new_subscriber_may_be_given_a_login(api, agent):
    login = {"email": "Shop@example.com", "password": "a long enough phrase"}
    made = api.post("/agents/helper/subscribers", subscriber="shop", **login)

    assert (made.status_code, made.json()["email"]) == (201, "shop@example.com")
    assert api.post("/agents/helper/subscribers", subscriber="other", **login).status_code == 409


def test_half_a_login_is_refused(api, agent):
    for half, missing in [
        ({"password": "long enough"}, "email"),
        ({"email": "a@b.eu"}, "password"),
    ]:
        refusal = api.post("/agents/helper/subscribers", subscriber="shop", **half)
        assert (refusal.status_code, refusal.json()["field"]) == (400, missing)
    assert api.get("/agents/helper/subscribers").json()["results"] == []


def test_subscribers_and_their_users_are_found_by_name_and_the_read_is_logged(api, agent):
    for subscriber, name in [("s1", "The Shop"), ("s2", "The Bakery")]:
        api.post("/agents/helper/subscribers", subscriber=subscriber, name=name)
        api.post("/agents/helper/notes", channel="web", subscriber=subscriber, text="x")

    (shop,) = api.get("/agents/helper/subscribers", q="shop").json()["results"]
    (user,) = api.get("/agents/helper/users", q="shop").json()["results"]
    (read,) = api.get("/audit", event="subscriber.list").json()["results"]
    assert shop["subscriber"] == user["user"] == "s1"
    assert read["object_ids"] == [shop["id"]]


def test_a_notes_user_id_leads_to_its_user(api, agent):
    note = api.post("/agents/helper/notes", user="U12", channel="slack", text="x").json()
    user = api.get(f"/agents/helper/users/{note['user_id']}").json()
    assert (user["user"], user["channel"], user["paused"]) == ("U12", "slack", False)
