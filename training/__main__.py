"""Trains the built-in reader and writes its weights into the package: `python -m training`.

A long round on varied talk is followed by a short one that dwells on the plain examples.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch

from apps.language.encoder import open_base
from apps.language.reader.model import WEIGHTS
from training import examples, network
from training.batches import epoch
from training.examples import Example
from training.fitting import fit
from training.questions import Examiner

SEED = 7
LONG_EPOCHS, LONG_RATE = 6, 2.5e-4
SHORT_RATE, PLAIN_TIMES = 1.2e-4, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--start", type=Path, help="the long round's weights, to skip that round")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    studied = [it for it in examples.load() if not it.is_held_out]
    varied = [it for it in studied if not it.is_plain]
    plain = [it for it in studied if it.is_plain]
    start = arguments.start or arguments.out
    if not arguments.start:
        train(varied, LONG_EPOCHS, LONG_RATE, None, start)
    train(varied + plain * PLAIN_TIMES, 1, SHORT_RATE, start, arguments.out)


def train(studied: list[Example], epochs: int, rate: float, start: Path | None, out: Path) -> None:
    torch.manual_seed(SEED)
    chance = random.Random(SEED)
    examiner = Examiner(open_base(), studied, chance)
    encoder, heads = network.Encoder(examiner.base), network.Heads(examiner.centre)
    if start:
        network.restore(encoder, heads, dict(np.load(start)))
    fit(encoder, heads, lambda: epoch(studied, examiner, chance), epochs, rate)
    np.savez_compressed(out, **network.shipped(encoder, heads))


if __name__ == "__main__":
    main()
