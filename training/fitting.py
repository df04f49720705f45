"""The training loop."""

import time
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch

from training.batches import Batch
from training.losses import losses
from training.network import Encoder, Heads

HEADS_FASTER, WARM_UP, LARGEST_STEP = 3, 0.03, 2.0
USUAL_SPREAD = 0.05


def fit(
    encoder: Encoder, heads: Heads, deal: Callable[[], list[Batch]], epochs: int, rate: float
) -> None:
    batches = deal()
    steps = epochs * len(batches)
    groups = [{"params": [it], "lr": rate * _pace(it)} for it in encoder.parameters()]
    groups.append({"params": heads.parameters(), "lr": rate * HEADS_FASTER})
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
    seen = defaultdict(list)
    for number in range(epochs):
        for step, batch in enumerate(deal() if number else batches, number * len(batches) + 1):
            found = losses(encoder, heads, batch)
            torch.stack(list(found.values())).sum().backward()
            weights = [*encoder.parameters(), *heads.parameters()]
            torch.nn.utils.clip_grad_norm_(weights, LARGEST_STEP)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            for name, loss in found.items():
                seen[name].append(loss.item())
            if step % 50 == 0:
                means = " ".join(f"{name} {np.mean(it):.3f}" for name, it in sorted(seen.items()))
                print(f"{step}/{steps} {time.process_time():.0f} s: {means}", flush=True)
                seen.clear()


def _pace(weights: torch.Tensor) -> float:
    """Some of the base model's matrices have far larger weights, and need larger steps."""
    return float(np.clip(weights.std().item() / USUAL_SPREAD, 1, 3)) if weights.ndim == 2 else 1.5
