import pytest

from tests.learning.builtin.threads import lessons, said

PROBLEM = ("wifi drops every evening", "Change the router channel to 11.")


@pytest.mark.parametrize("reply", ["that fixed it thanks", "changed it, stable now", "all good"])
def test_a_confirmed_fix_keeps_the_problem_and_the_advice(reply):
    (lesson,) = lessons(*PROBLEM, reply)
    assert lesson.kind == "recovery"
    assert lesson.text == (
        "Problem: wifi drops every evening. Fix that worked: change the router channel to 11."
    )


@pytest.mark.parametrize("reply", ["thanks", "ill try that later", "that didnt work"])
def test_advice_that_is_not_confirmed_is_no_lesson(reply):
    assert lessons(*PROBLEM, reply) == ()


def test_a_fix_that_did_not_last_is_no_lesson():
    assert lessons(*PROBLEM, "that fixed it", "Good.", "no, it came back") == ()


def test_a_request_becomes_a_preference_the_third_time():
    earlier = ("explain tides in bullet points", "what is DNS? bullet points please")
    assert lessons("sum up the talk as bullets", earlier_requests=earlier[:1]) == ()
    (lesson,) = lessons("sum up the talk as bullets", earlier_requests=earlier)
    assert lesson.text == "Prefers bullet points."


def test_a_thumbs_down_comment_outranks_other_lessons():
    comment = said("leave out the disclaimers", "feedback", thumbs_down=True)
    (lesson,) = lessons(*PROBLEM, "that fixed it", "Good.", comment)
    assert (lesson.source_id, lesson.text) == (comment.id, "Leave out the disclaimers.")


def test_a_comment_with_only_a_verdict_is_no_lesson():
    assert lessons("hello", "Hi.", said("bad answer", "feedback", thumbs_down=True)) == ()


@pytest.mark.parametrize("from_mcp", [False, True])
def test_a_recovery_is_learned_from_the_agents_own_tools_only(from_mcp):
    account = said("The first call failed because dates need ISO format.", "assistant")
    failed = said("400", "tool", name="report", tool_failed=True, from_mcp=from_mcp)
    worked = said("ok", "tool", name="report", from_mcp=from_mcp)
    found = lessons("run the report", failed, worked, account)
    assert [(it.source_id, it.quote) for it in found] == (
        [] if from_mcp else [(account.id, account.text)]
    )


def test_the_review_does_not_bring_back_what_was_forgotten():
    assert lessons("I hate olives", "Noted.", "forget that I hate olives") == ()
