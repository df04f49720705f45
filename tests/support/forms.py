"""Pages of a running server, used without a browser."""

import httpx
from lxml import html

PASSWORD = "a member's long password"


def form_at(session, path, field):
    """What the form with this field would send as it stands."""
    (form,) = html.fromstring(session.get(path).text).xpath(f"//form[.//*[@name='{field}']]")
    return dict(form.form_values())


def submit(session, path, **values):
    return session.post(path, data=form_at(session, path, next(iter(values))) | values)


def log_in(server, email, password):
    session = httpx.Client(base_url=server.url, timeout=60, headers={"Connection": "close"})
    submit(session, "/login", username=email, password=password)
    return session


def join(server, api, email, role="owner"):
    """The id of a new member, whose password is ``PASSWORD``."""
    link = api.post("/invitations", json={"email": email, "role": role}).json()["url"]
    with httpx.Client(base_url=server.url, timeout=60) as session:
        submit(session, link, new_password1=PASSWORD, new_password2=PASSWORD)
    return next(it["id"] for it in api.get("/members").json()["results"] if it["email"] == email)
