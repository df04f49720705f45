"""mem0 on LoCoMo, in this process and without its language model. Prints its figures as JSON.

    PEER_PYTHON benchmarks/peer/run.py locomo.jsonl DATABASE_URL

Each entry of a conversation's `threads` is one call. Without questions, only storing is timed.

It runs in the environment that install.sh builds, so it imports nothing of memoryhub.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

WARM_UP_QUERIES = 20


def open_memory(database_url: str, folder: str) -> Any:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)  # read when mem0 is imported
    from mem0 import Memory

    store = {"connection_string": database_url, "embedding_model_dims": 384}
    model = {"model": "sentence-transformers/all-MiniLM-L6-v2"}
    return Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": {"provider": "huggingface", "config": model},
            "llm": {"provider": "openai", "config": {"api_key": "never called"}},
        }
    )


def add(memory: Any, user: str, messages: list[Any]) -> dict[str, str]:
    """Gives each new memory's message id. The speaker goes in the text, where mem0 can match it."""
    turns = [{"role": m["role"], "content": f"{m['name']}: {m['content']}"} for m in messages]
    made = memory.add(turns, user_id=user, infer=False)["results"]
    return {each["id"]: message["id"] for each, message in zip(made, messages, strict=True)}


def measure(memory: Any, conversations: list[Any]) -> dict[str, Any]:
    add(memory, "warm-up", conversations[0]["threads"][0]["messages"])
    message_ids: dict[str, str] = {}
    started = time.perf_counter()
    for conversation in conversations:
        for thread in conversation["threads"]:
            message_ids |= add(memory, conversation["user"], thread["messages"])
    rate = len(message_ids) / (time.perf_counter() - started)
    stored = {"version": version("mem0ai"), "messages_per_second": rate}
    if not any(conversation["questions"] for conversation in conversations):
        return stored

    for number in range(WARM_UP_QUERIES):
        memory.search(f"What happened on day {number}?", filters={"user_id": "warm-up"})
    times, recalls = [], []
    for conversation in conversations:
        filters = {"user_id": conversation["user"]}
        for question in conversation["questions"]:
            started = time.perf_counter()
            results = memory.search(question["query"], filters=filters, top_k=10)["results"]
            times.append(1000 * (time.perf_counter() - started))
            evidence = set(question["evidence"])
            recalls.append(len(evidence & {message_ids[r["id"]] for r in results}) / len(evidence))
    percentiles = statistics.quantiles(times, n=100)
    return stored | {
        "recall_at_10": statistics.mean(recalls),
        "search": {"p50": percentiles[49], "p95": percentiles[94], "count": len(times)},
    }


def main(path: str, database_url: str) -> None:
    lines = Path(path).read_text(encoding="utf-8").strip().split("\n")
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(open_memory(database_url, folder), [json.loads(each) for each in lines])
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
