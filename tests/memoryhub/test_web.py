from ipaddress import ip_network

import pytest
from django.http import JsonResponse
from django.urls import re_path
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from apps.core.ids import uuid7
from apps.core.network import client_address
from apps.jobs.models import Job
from apps.learning.models import TokenUsage

pytestmark = pytest.mark.urls(__name__)

urlpatterns = [
    re_path(".*", lambda request: JsonResponse({"address": client_address(request)})),
]


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
        ("10.0.0.1", "198.51.100.7", "198.51.100.7"),
        ("::ffff:10.0.0.1", "198.51.100.7, 10.0.0.2", "198.51.100.7"),
        ("10.0.0.1", "203.0.113.9, 198.51.100.7", "198.51.100.7"),
        ("10.0.0.1", "not an address", "10.0.0.1"),
        ("", "198.51.100.7", None),
    ],
)
def test_only_trusted_proxies_can_name_the_client(client, settings, peer, forwarded, expected):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    response = client.get("/", REMOTE_ADDR=peer, headers={"X-Forwarded-For": forwarded})
    assert response.json() == {"address": expected}


@pytest.mark.parametrize(("peer", "status"), [("10.0.0.1", 200), ("192.0.2.1", 301)])
def test_only_trusted_proxies_can_vouch_for_https(client, settings, peer, status):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    settings.SECURE_SSL_REDIRECT = True
    response = client.get("/", REMOTE_ADDR=peer, headers={"X-Forwarded-Proto": "https"})
    assert response.status_code == status


def test_https_without_a_named_proxy_does_not_redirect_in_a_loop(client, settings):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get("/").status_code == 200


def test_probes_answer_under_any_host_name(client):
    assert client.get("/healthz", headers={"Host": "10.1.2.3:8000"}).status_code == 200


def test_only_library_pages_get_a_looser_content_policy(client):
    assert "unsafe" not in client.get("/")["Content-Security-Policy"]
    assert "unsafe-eval" in client.get("/admin/")["Content-Security-Policy"]


def test_metrics_need_their_token(client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "right"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_metrics_report_requests_jobs_and_tokens(workspace, client, settings):
    settings.METRICS_TOKEN = "token"
    for status in ["queued", "queued", "failed", "done"]:
        Job.objects.create(kind="k", status=status, workspace_id=uuid7(), resend_at=timezone.now())
    TokenUsage.objects.create(workspace=workspace, day=timezone.now().date(), tokens=70)
    client.get("/")

    page = client.get("/metrics", headers={"Authorization": "Bearer token"}).text

    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert values["memoryhub_queue_depth", "default"] == 2
    assert values["memoryhub_queue_depth", "parsing"] == 0
    assert values["memoryhub_queue_oldest_seconds", "default"] > 0
    assert values["memoryhub_failed_jobs", "k"] == 1
    assert values["memoryhub_model_tokens_total",] == 70
    assert 'memoryhub_request_duration_seconds_count{method="GET"' in page
