import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from apps.knowledge import parsing


@pytest.fixture
def stored_files(settings, tmp_path):
    """Gives the test a storage folder of its own, and lists what is in it."""
    settings.MEDIA_ROOT = tmp_path
    return lambda: sorted(path for path in tmp_path.rglob("*") if path.is_file())


@pytest.fixture
def committed(django_capture_on_commit_callbacks, monkeypatch):
    """A block after which files are settled, as they are when a transaction commits."""
    monkeypatch.setattr("apps.jobs.services.sending._send", lambda *arguments: True)
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def send_file(api, agent, stored_files, committed):
    def send(route, content, name="notes.md", method="POST", api=api, **fields):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        body = encode_multipart(BOUNDARY, {"file": file, **fields})
        with committed():
            url = f"/api/v1/agents/helper/{route}"
            return api.client.generic(method, url, body, MULTIPART_CONTENT)

    return send


@pytest.fixture
def work(run_jobs, committed):
    def run():
        with committed():
            run_jobs()

    return run


@pytest.fixture
def upload(send_file, work):
    """Uploads and parses knowledge, or an attachment if given a thread; returns its address."""

    def send(content, name="notes.md", **fields):
        route = "attachments" if "thread" in fields else "documents"
        fields = {"user": "ada", **fields} if "thread" in fields else fields
        response = send_file(route, content, name, **fields)
        assert response.status_code == 202, response.content
        work()
        return f"/agents/helper/documents/{response.json()['id']}"

    return send


@pytest.fixture
def while_parsing(monkeypatch):
    """Runs an action after the next file has been read and before its passages are stored."""

    def arrange(action):
        parse = parsing.parse

        def parse_then_act(*args, **options):
            monkeypatch.setattr(parsing, "parse", parse)
            parsed = parse(*args, **options)
            action()
            return parsed

        monkeypatch.setattr(parsing, "parse", parse_then_act)

    return arrange
