"""The reader in PyTorch. `apps/language/reader/model.py` is the same computation in NumPy."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from apps.language.encoder import Base
from apps.language.reader import labels, pairs
from apps.language.reader.model import DEPTH, FEATURE_GAIN
from training.graph import EPSILON, HEADS, WIDTH

DROPOUT = 0.1


class Encoder(nn.Module):
    """Texts are laid end to end, so that no time goes on padding. The word table stays frozen."""

    def __init__(self, base: Base) -> None:
        super().__init__()
        self.base, self.names = base, base.layer_names(DEPTH)
        self.weights = nn.ParameterList(torch.from_numpy(base.tensor(it)) for it in self.names)
        self.by_name = dict(zip(self.names, self.weights, strict=True))
        self.observe: Callable[[str, Tensor], None] | None = None  # each matrix's inputs
        for part in ("weight", "bias"):  # a middle layer's states are too faint for new heads
            self.by_name[f"encoder.layer.{DEPTH - 1}.output.LayerNorm.{part}"].data *= 3

    def forward(self, texts: Sequence[Tensor]) -> list[Tensor]:
        order = sorted(range(len(texts)), key=lambda it: len(texts[it]))
        lengths = [len(texts[it]) for it in order]
        states = torch.cat([texts[it] for it in order])
        states = functional.dropout(self._norm(states, "embeddings"), DROPOUT, self.training)
        groups = _groups(lengths)
        for number in range(DEPTH):
            states = self._layer(states, f"encoder.layer.{number}", groups)
        parted = dict(zip(order, states.split(lengths), strict=True))
        return [parted[it] for it in range(len(texts))]

    def _layer(self, states: Tensor, name: str, groups: list[tuple[Tensor, Tensor]]) -> Tensor:
        parts = [
            self._dense(states, f"{name}.attention.self.{it}") for it in ("query", "key", "value")
        ]
        rows = torch.cat([places.flatten() for places, _ in groups])
        padded = torch.cat(parts, 1).index_select(0, rows).split([it.numel() for it, _ in groups])
        attended = []
        for block, (_, real) in zip(padded, groups, strict=True):
            query, key, value = block.view(*real.shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            attended.append(mixed.transpose(1, 2).reshape(-1, WIDTH))
        kept = torch.cat([real.flatten() for _, real in groups]).nonzero()[:, 0]
        states = self._output(
            torch.cat(attended).index_select(0, kept), states, f"{name}.attention.output"
        )
        inner = functional.gelu(self._dense(states, f"{name}.intermediate.dense"))
        return self._output(inner, states, f"{name}.output")

    def _output(self, states: Tensor, before: Tensor, name: str) -> Tensor:
        added = functional.dropout(self._dense(states, f"{name}.dense"), DROPOUT, self.training)
        return self._norm(before + added, name)

    def _dense(self, states: Tensor, name: str) -> Tensor:
        if self.observe:
            self.observe(f"{name}.weight", states)
        return functional.linear(
            states, self.by_name[f"{name}.weight"], self.by_name[f"{name}.bias"]
        )

    def _norm(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self.by_name[f"{name}.LayerNorm.{it}"] for it in ("weight", "bias"))
        return functional.layer_norm(states, [WIDTH], weight, bias, EPSILON)


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tags = nn.Linear(WIDTH, labels.FLAG_COLUMNS.stop)
        self.inside = nn.Linear(WIDTH, 1)
        self.hints = nn.ParameterDict(
            {it: nn.Parameter(torch.randn(pairs.HINTS, WIDTH) * 0.02) for it in labels.QUESTIONS}
        )
        width = 3 * WIDTH + pairs.FEATURES
        self.answers = nn.ModuleDict(
            {it: nn.Linear(width, n) for it, n in labels.QUESTIONS.items()}
        )

    def answer(self, question: str, pair: pairs.Pair, states: Tensor) -> Tensor:
        first, second = states[1 : pair.split - 2], states[pair.split : -1]
        features = torch.from_numpy(pair.features) * FEATURE_GAIN
        return self.answers[question](
            torch.cat([states[0], first.mean(0), second.mean(0), features])
        )


def shipped(layers: dict[str, np.ndarray], heads: Heads) -> dict[str, np.ndarray]:
    weights = layers | {
        f"heads.{name}": it.half().numpy() for name, it in heads.state_dict().items()
    }
    tag = hashlib.blake2b(weights["heads.tags.weight"].tobytes(), digest_size=4).digest()
    return weights | {"tag": np.frombuffer(tag, np.uint8)}


def restore(encoder: Encoder, heads: Heads, weights: dict[str, np.ndarray]) -> None:
    for name, parameter in encoder.by_name.items():
        whole = (weights[name] * weights.get(f"{name}.scale", 1)).T
        parameter.data.copy_(torch.from_numpy(whole))
    names = heads.state_dict()
    heads.load_state_dict({it: torch.from_numpy(weights[f"heads.{it}"]) for it in names})


def _groups(lengths: list[int]) -> list[tuple[Tensor, Tensor]]:
    """For texts of like length, the row of each place and whether that place is not padding."""
    starts, groups, first = [0, *accumulate(lengths)], [], 0
    for stop in range(1, len(lengths) + 1):
        if stop == len(lengths) or lengths[stop] > 1.6 * lengths[first]:
            places = torch.arange(lengths[stop - 1])
            real = places < torch.tensor(lengths[first:stop])[:, None]
            groups.append(((torch.tensor(starts[first:stop])[:, None] + places) * real, real))
            first = stop
    return groups
