"""Rounds tuned weights to integers so that the layers' results change least.

Tuning moves most weights by less than one integer step, and rounding each to the nearest would undo
that. So each weight's error is made up for by those not yet rounded (GPTQ, Frantar et al., 2023).
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from apps.language.encoder.layers import LARGEST_WEIGHT
from training.batches import Batch
from training.losses import losses
from training.network import Encoder, Heads

DAMPING = 0.01


def rounded(encoder: Encoder, heads: Heads, sample: Iterable[Batch]) -> dict[str, np.ndarray]:
    moments = _moments(encoder, heads, sample)
    weights = {}
    for name, parameter in encoder.by_name.items():
        if (tensor := parameter.detach()).ndim == 1:
            weights[name] = tensor.numpy()
            continue
        scale = tensor.abs().amax(dim=1) / LARGEST_WEIGHT + 1e-12
        weights[name] = _integers((tensor.T / scale).contiguous(), moments[name])
        weights[f"{name}.scale"] = scale.numpy()
    return weights


def _moments(encoder: Encoder, heads: Heads, sample: Iterable[Batch]) -> dict[str, Tensor]:
    """For each matrix, how its inputs vary together."""
    moments: dict[str, Tensor] = defaultdict(lambda: torch.zeros(()))

    def add(name: str, inputs: Tensor) -> None:
        moments[name] = moments[name] + inputs.T @ inputs

    encoder.eval().observe = add
    with torch.no_grad():
        for batch in sample:
            losses(encoder, heads, batch)
    encoder.train().observe = None
    return moments


def _integers(steps: Tensor, moments: Tensor) -> np.ndarray:
    """`steps` has a row for each input."""
    damped = moments.double() + DAMPING * moments.diag().mean() * torch.eye(len(moments))
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    for place, row in enumerate(steps):
        whole = row.round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        steps[place:].addr_(spread[place, place:], (row - whole) / spread[place, place], alpha=-1)
    return steps.round().to(torch.int8).numpy()
