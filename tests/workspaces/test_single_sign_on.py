"""The real client library, against a provider on a loopback port."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

from apps.workspaces import oidc, services
from apps.workspaces.callers import Caller
from apps.workspaces.models import Login, Member
from tests.conftest import PASSWORD

KEY, OTHER_KEY = (ECKey.generate_key("P-256", {"kid": "one"}) for _ in range(2))
OWNER = {"email": "Owner@example.com", "email_verified": True}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        described = {"issuer": url, "id_token_signing_alg_values_supported": ["ES256"]}
        answers = {
            "/.well-known/openid-configuration": described | {it: f"{url}/{it}" for it in names},
            "/jwks_uri": KeySet([KEY]).as_dict(private=False),
            "/userinfo_endpoint": self.server.userinfo,
        }
        self.answer(answers[self.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        assert create_s256_code_challenge(form["code_verifier"]) == self.server.challenge
        assert base64.b64decode(self.headers["Authorization"].split()[1]) == b"hub:s3cret"
        self.answer({"access_token": "a", "token_type": "Bearer", "id_token": self.server.token})

    def answer(self, body):
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def provider(settings, member):
    member("owner")
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url = settings.OIDC_ISSUER = f"http://127.0.0.1:{server.server_port}"
        server.status, server.userinfo = 200, {"sub": "7"}
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "hub", "s3cret"
        settings.PUBLIC_URL, settings.PUBLIC_REQUESTS_PER_MINUTE = "http://testserver", 1000
        oidc._client.cache_clear()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def sign_in(client, provider):
    def as_told(*, key=KEY, wanted="", state=None, **claims):
        asked = dict(parse_qsl(urlsplit(client.get("/login/sso", {"next": wanted}).url).query))
        now = int(time.time())
        usual = {"iss": provider.url, "aud": "hub", "sub": "7", "iat": now, "exp": now + 60}
        claims = usual | {"nonce": asked["nonce"]} | claims
        provider.token = jwt.encode({"alg": "ES256", "kid": "one"}, claims, key)
        provider.challenge = asked["code_challenge"]
        return client.get(asked["redirect_uri"], {"code": "c", "state": state or asked["state"]})

    return as_told


def test_a_member_gets_in_with_the_role_they_have(client, sign_in, provider):
    assert "/login/sso?next=/teams" in client.get("/login?next=/teams").text
    assert sign_in(**OWNER, wanted="/teams?a=1", groups=["admin"]).url == "/teams?a=1"
    assert client.get("/teams").status_code == 200
    assert Member.objects.get(login=client.session["_auth_user_id"]).role == "owner"

    client.logout()
    provider.userinfo |= OWNER
    assert sign_in(wanted="//elsewhere.example").url == "/"
    assert client.get("/teams").status_code == 200


def test_nobody_else_does(client, sign_in, provider):
    Login.objects.create_user("subscriber@example.com", PASSWORD)
    Login.objects.filter(email="admin@example.com").update(is_active=False)
    before = Login.objects.count(), Member.objects.count()
    for change in [
        *({"email": f"{it}@example.com"} for it in ("stranger", "subscriber", "admin")),
        *({"email_verified": it} for it in (False, "false", None)),
        *({name: "other"} for name in ("aud", "iss", "nonce", "state")),
        {"exp": 1},
        {"key": OTHER_KEY},
    ]:
        assert sign_in(**OWNER | change).status_code == 403, change
    provider.userinfo = OWNER | {"sub": "someone else"}
    assert sign_in().status_code == 403
    provider.status = 503
    assert "use your password" in sign_in(**OWNER).text

    assert "_auth_user_id" not in client.session
    assert (Login.objects.count(), Member.objects.count()) == before


def test_an_invitation_still_takes_the_password(client, sign_in):
    other, _ = services.create_workspace(name="Other", email="o@example.com", password=PASSWORD)
    _, link = services.invite(Caller.system(other), email="owner@example.com", role="admin")
    sign_in(**OWNER)
    client.post(link)
    assert other.members.count() == 1

    client.post("/login", {"username": "owner@example.com", "password": PASSWORD})
    client.post(link)
    assert other.members.count() == 2
