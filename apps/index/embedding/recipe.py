"""How a model's own files say that it is to be run, in the format of sentence-transformers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from apps.index.embedding.base import Vectors

POOLING, PROMPTS, MODULES = FILES = (
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
    "modules.json",
)
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda states: np.mean(states, axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: np.max(states, axis=0),
    "lasttoken": lambda states: states[-1],
}


@dataclass(frozen=True)
class Recipe:
    pooling: str = "mean"
    query_prefix: str = ""
    text_prefix: str = ""
    has_dense_layer: bool = False  # after the pooling

    @classmethod
    def read(cls, find: Callable[[str], Path | None]) -> "Recipe":
        def load(name: str) -> Any:
            return json.loads(path.read_bytes()) if (path := find(name)) else {}

        config, prompts = load(POOLING), load(PROMPTS).get("prompts") or {}
        flagged = [name for name, is_on in config.items() if "_mode_" in name and is_on]
        modes = [it.removeprefix("pooling_mode_").removesuffix("_tokens") for it in flagged]
        pooling = config.get("pooling_mode") or "+".join(modes).removesuffix("_token") or "mean"
        if str(pooling) not in _POOLINGS:
            raise ValueError(f"its pooling, {pooling}, is not one of {', '.join(_POOLINGS)}")
        return cls(
            pooling,
            prompts.get("query", ""),
            prompts.get("document") or prompts.get("passage", ""),
            any(module["type"].endswith("Dense") for module in load(MODULES)),
        )

    def pool(self, states: Vectors) -> Vectors:
        return _POOLINGS[self.pooling](states)
