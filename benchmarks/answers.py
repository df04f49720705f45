"""Answer LoCoMo's or BEAM's questions from the context block, and have a model judge the answers.

    python -m benchmarks.answers FILE --model NAME [--judge NAME] [--base-url URL] [--out FILE]

The models are reached through OpenAI's protocol, with the key in OPENAI_API_KEY. A question is
judged against each point of its `rubric`, or else against its `answer`.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import click
import numpy as np
import openai
from rich.progress import track

from benchmarks import beam, locomo
from benchmarks.client import Poster, connect, new_agent, read_lines

ANSWER = """Answer from the memory below, briefly. If it does not hold the answer, say so. If it \
contradicts itself, say that.

{block}"""
JUDGE = """You check an answer against a reference. Wording and extra detail do not matter, and \
neither does the format of a date. Reply with one word: YES if the answer agrees with the \
reference, and NO if it does not."""


@dataclass(frozen=True)
class Model:
    client: openai.OpenAI
    name: str

    def reply(self, system: str, user: str) -> tuple[str, int]:
        """The reply, and the tokens of the whole exchange."""
        completion = self.client.chat.completions.create(
            model=self.name,
            messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
        )
        tokens = completion.usage.total_tokens if completion.usage else 0
        return completion.choices[0].message.content or "", tokens


def references(question: Any) -> list[str]:
    return question.get("rubric") or ([str(question["answer"])] if "answer" in question else [])


def judged(agent: Poster, chats: list[Any], answerer: Model, judge: Model) -> Iterator[Any]:
    questions = [(chat["user"], it) for chat in chats for it in chat["questions"] if references(it)]
    for user, question in track(questions, "Answering"):
        block = agent.post("context", user=user, query=question["query"])
        answer, tokens = answerer.reply(ANSWER.format(block=block["text"]), question["query"])
        cases = (
            json.dumps({"question": question["query"], "reference": each, "answer": answer})
            for each in references(question)
        )
        verdicts = [judge.reply(JUDGE, case)[0].strip(" *\n").upper() for case in cases]
        yield {
            "user": user,
            "category": question.get("category", "all"),
            "question": question["query"],
            "answer": answer,
            "score": float(np.mean([each.startswith("YES") for each in verdicts])),
            "unclear_verdicts": sum(not each.startswith(("YES", "NO")) for each in verdicts),
            "block_tokens": block["tokens"],
            "model_tokens": tokens,
        }


def summary(rows: list[Any]) -> dict[str, float]:
    scores = defaultdict(list)
    for row in rows:
        scores[row["category"]].append(row["score"])
    return {
        "Questions": len(rows),
        "Judged right": float(np.mean([row["score"] for row in rows])),
        **{f"  {name}": float(np.mean(each)) for name, each in sorted(scores.items())},
        "Unclear verdicts, counted as wrong": sum(row["unclear_verdicts"] for row in rows),
        "Tokens in a block": float(np.mean([row["block_tokens"] for row in rows])),
        "The model's tokens for a question": float(np.mean([row["model_tokens"] for row in rows])),
    }


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", required=True, help="The model that answers.")
@click.option("--judge", help="The model that judges. By default, the same one.")
@click.option("--base-url", help="Their endpoint. By default, OpenAI's.")
@click.option("--out", type=click.File("w"), help="Write each answer here, with its tokens.")
@click.option("--url", help="A running server. Without it, a fresh one is started.")
@click.option("--key", help="A management key of that server.")
def main(
    path: Path,
    model: str,
    judge: str | None,
    base_url: str | None,
    out: TextIO | None,
    url: str | None,
    key: str | None,
) -> None:
    chats = [beam.as_conversation(it) if beam.is_beam(it) else it for it in read_lines(path)]
    if not any(references(question) for chat in chats for question in chat["questions"]):
        raise click.UsageError(f"No question in {path} has an 'answer' or a 'rubric'.")
    client = openai.OpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    rows = []
    with connect(url, key) as api:
        agent = new_agent(api, retention_days=None, sensitive_topics=True)
        locomo.load(agent, chats)
        for row in judged(agent, chats, Model(client, model), Model(client, judge or model)):
            rows.append(row)
            if out:
                click.echo(json.dumps(row), out)
    for name, figure in summary(rows).items():
        click.echo(f"{name:38}{round(figure, 3)}")


if __name__ == "__main__":
    main()
