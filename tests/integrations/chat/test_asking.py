import re

from apps.conversations.models import Message
from apps.learning.models import TokenUsage

AGENT = "/agents/helper"


def test_a_question_is_answered_from_that_users_memory_with_citations(api, agent, fake_llm):
    note = api.post(f"{AGENT}/notes", user="ada", text="Has a Pixel 8 phone").json()
    api.post(f"{AGENT}/notes", user="bob", text="Has a Nokia phone")
    fake_llm.reply(lambda sent: f"A Pixel {re.search(r'.m:.{8}.', sent.text)[0]} [m:aaaaaaaa].")

    question = "Which phone, for card 4111 1111 1111 1111?"
    answer = api.post(f"{AGENT}/ask", user="ada", question=question, format="text").json()

    assert answer["answer"] == "A Pixel [1]."
    assert [cited["id"] for cited in answer["citations"]] == [note["id"]]
    assert not re.search("Nokia|4111", fake_llm.requests[0].text)
    assert (TokenUsage.objects.get().tokens, Message.objects.count()) == (15, 0)


def test_with_no_model_it_says_how_to_set_one(api, agent):
    response = api.post(f"{AGENT}/ask", user="ada", question="Which phone?")
    assert (response.status_code, response.json()["code"]) == (503, "model_not_configured")
