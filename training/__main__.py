"""Trains the built-in reader and writes its weights into the package: `python -m training`."""

import argparse
import hashlib
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from apps.language.encoder import open_base
from apps.language.reader.model import WEIGHTS
from training import examples
from training.batches import Batch, epoch
from training.losses import losses
from training.network import Encoder, Heads, shipped
from training.questions import Examiner

SEED = 7
ENCODER_RATE, HEAD_RATE, WARM_UP = 2.5e-4, 1e-3, 0.03


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(SEED)
    studied = [it for it in examples.load() if not it.is_held_out]
    chance = random.Random(SEED)
    examiner = Examiner(open_base(), studied, chance)
    encoder, heads = Encoder(examiner.base), Heads(examiner.centre)
    for _ in train(encoder, heads, lambda: epoch(studied, examiner, chance), arguments.epochs):
        weights = shipped(encoder, heads)
        tag = hashlib.blake2b(weights["heads.tags.weight"].tobytes(), digest_size=4).digest()
        np.savez_compressed(arguments.out, tag=np.frombuffer(tag, np.uint8), **weights)


def train(
    encoder: Encoder, heads: Heads, deal: Callable[[], list[Batch]], epochs: int
) -> Iterator[None]:
    """Yields after each epoch."""
    batches = deal()
    steps = epochs * len(batches)
    groups = [
        {"params": encoder.parameters(), "lr": ENCODER_RATE},
        {"params": heads.parameters(), "lr": HEAD_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
    seen = defaultdict(list)
    for number in range(epochs):
        for step, batch in enumerate(deal() if number else batches, number * len(batches) + 1):
            found = losses(encoder, heads, batch)
            torch.stack(list(found.values())).sum().backward()
            torch.nn.utils.clip_grad_norm_([*encoder.parameters(), *heads.parameters()], 2.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            for name, loss in found.items():
                seen[name].append(loss.item())
            if step % 50 == 0:
                means = " ".join(f"{name} {np.mean(it):.3f}" for name, it in sorted(seen.items()))
                print(f"{step}/{steps} {time.process_time():.0f} s: {means}", flush=True)
                seen.clear()
        yield


if __name__ == "__main__":
    main()
