import json

from click.testing import CliRunner

from benchmarks import answers
from tests.support.fake_llm import FakeLLM


def test_questions_are_answered_from_the_block_and_judged_point_by_point(
    server, live_workspace, tmp_path
):
    said = [{"id": "1", "role": "user", "content": "My ferry leaves at nine"}]
    question = {"kind": "time", "question": "When is my ferry?", "rubric": ["nine", "from Hull"]}
    chat = {"user": "ada", "threads": {"t": said}, "questions": [question]}
    (path := tmp_path / "chats.jsonl").write_text(json.dumps(chat))
    with FakeLLM() as model:
        for reply in "At nine.", "YES", "No.":
            model.reply(reply)
        options = ["--model", "fake", "--base-url", model.base_url, "--out", tmp_path / "out"]
        options += ["--url", server.url, "--key", live_workspace.key]
        result = CliRunner().invoke(answers.main, list(map(str, [path, *options])))
    assert result.exit_code == 0, result.output
    assert "ferry leaves at nine" in model.requests[0].text
    row = json.loads((tmp_path / "out").read_text())
    assert (row["answer"], row["score"]) == ("At nine.", 0.5)
    assert row["block_tokens"] > 0
