"""Schemathesis sends what the OpenAPI schema allows and what it forbids to every route.

For a deeper run: FUZZ_EXAMPLES=100 python -m pytest tests/limits/test_openapi.py
"""

import os
import re

import pytest
import schemathesis
from django.core import signals
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks
from schemathesis.specs.openapi import checks as openapi_checks

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "6"))
CHECKS = [
    checks.not_a_server_error,
    openapi_checks.status_code_conformance,
    openapi_checks.content_type_conformance,
    openapi_checks.response_schema_conformance,
]
IDENTITY = ("user", "channel", "subscriber")
# Where a route needs another object than the usual one of that name.
OTHER_IDS = {"/reactivate": ("note_id", "retired_id"), "/unmerge": ("note_id", "merged_id")}


def test_the_schema_is_valid_and_made_without_a_warning(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "schema.yml"))

    assert "/api/v1/agents/{slug}/context" in (tmp_path / "schema.yml").read_text()


@pytest.fixture(scope="module")
def schema(world):
    """Requests run in the world's transaction, so its connection has to outlive them."""
    ends = (signals.request_started, signals.request_finished)
    for signal in ends:
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/schema", get_wsgi_application())
    for signal in ends:
        signal.connect(close_old_connections)


@pytest.mark.django_db
@pytest.mark.parametrize("method", ["get", "post", "put", "patch", "delete"])
def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(
    world, schema, method, fake_llm
):
    fake_llm.always(lambda request: {"fields": [{"name": "level", "type": "text"}]})
    operations = [each.ok() for each in schema.get_all_operations()]
    faults, answered = [], set()
    for operation in (each for each in operations if each.method == method):
        try:
            fuzz(world, operation, answered)
        except (Exception, BaseExceptionGroup) as error:
            parts = getattr(error, "exceptions", [error])
            faults.append(f"{operation.label}: {[str(part)[:600] for part in parts]}")

    assert not faults, "\n\n".join(faults)
    assert len(answered) > sum(each.method == method for each in operations) / 3


def fuzz(world, operation, answered):
    person = world.people["direct"]
    ids = world.ids | person.ids | {"user_id": person.ids["subject_id"]}
    if "/tools/" in operation.path:
        ids["name"] = "search_memory"
    if operation.method == "put":
        ids["document_id"] = ids["knowledge_id"]
    for ending, (name, other) in OTHER_IDS.items():
        if operation.path.endswith(ending):
            ids[name] = ids[other]
    real = {name: str(ids[name]) for name in re.findall(r"\{(\w+)\}", operation.path)}
    modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

    @settings(
        derandomize=True,
        deadline=None,
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(modes), st.sampled_from([True, True, True, False]))
    def send(case, with_real_objects):
        if with_real_objects:
            case.path_parameters = real
            aim_at(person, case)
        if isinstance(case.query, dict):
            case.query.pop("wait", None)  # nothing here finishes a job
        with transaction.atomic():
            response = case.call(headers={"Authorization": f"Bearer {world.key}"})
            transaction.set_rollback(True)
        case.validate_response(response, checks=CHECKS)
        if response.status_code < 300:
            answered.add(operation.label)

    send()


def aim_at(person, case):
    """Name a user who exists, wherever the route takes one."""
    in_query = any(parameter.name == "user" for parameter in case.operation.query)
    if in_query:
        case.query = place = dict(case.query or {})
    elif isinstance(case.body, dict) and takes_user(case.operation):
        case.body = place = dict(case.body)
    else:
        return
    for name in IDENTITY:
        place.pop(name, None)
    place.update(person.named)
    if "thread" in place:
        place["thread"] = person.ids["thread"]


def takes_user(operation):
    shapes = operation.schema.raw_schema["components"]["schemas"]
    content = operation.definition.raw.get("requestBody", {}).get("content", {})
    names = [each["schema"].get("$ref", "").rpartition("/")[2] for each in content.values()]
    return any("user" in shapes.get(name, {}).get("properties", {}) for name in names)
