import httpx2
import openai
import pytest
from django.test import Client


def _to_django(request):
    response = Client().generic(
        request.method,
        request.url.path,
        request.read(),
        "application/json",
        headers={k: v for k, v in request.headers.items() if not k.startswith("content-")},
    )
    return httpx2.Response(
        response.status_code, headers=response.items(), content=b"".join(response)
    )


@pytest.fixture
def connect(agent):
    """OpenAI's own client, speaking to Django in this process."""

    def client(key):
        return openai.OpenAI(
            base_url="http://testserver/api/v1/agents/helper",
            api_key=key,
            max_retries=0,
            http_client=httpx2.Client(transport=httpx2.MockTransport(_to_django)),
        )

    return client


@pytest.fixture
def gpt(connect, key_api):
    return connect(key_api().key)


@pytest.fixture(params=["whole", "streamed"])
def ask(request, gpt):
    """Asks as Ada and returns the reply's message. A string stands for a user's message."""

    def send(*messages, **options):
        messages = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
        options = {"model": "any", "user": "ada", "messages": messages, **options}
        if request.param == "whole":
            return gpt.chat.completions.create(**options).choices[0].message
        with gpt.chat.completions.stream(**options) as stream:
            return stream.get_final_completion().choices[0].message

    return send
