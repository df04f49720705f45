"""Trains the built-in reader and writes its weights into the package: `python -m training`."""

import argparse
import random
from pathlib import Path

import numpy as np
import torch

from apps.language.encoder import open_base
from apps.language.reader.model import WEIGHTS, Model
from training import examples, likeness, network
from training.batches import Batch, epoch, reworded
from training.fitting import fit
from training.questions import Examiner
from training.synonyms import Synonyms

SEED, EPOCHS, RATE = 7, 10, 2.2e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--start", type=Path, help="tuned weights to go on from")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(SEED)
    chance = random.Random(SEED)
    studied = [it for it in examples.load() if not it.is_held_out]
    examiner = Examiner(open_base(), studied, chance)
    encoder, heads = network.Encoder(examiner.base), network.Heads()
    if arguments.start:
        network.restore(encoder, heads, dict(np.load(arguments.start)))
    said = (it.text for example in studied for it in (*example.messages, *example.meant))
    synonyms = Synonyms(examiner.base, said, chance)

    def deal() -> list[Batch]:
        return [reworded(it, synonyms) for it in epoch(studied, examiner, chance)]

    fit(encoder, heads, deal, arguments.epochs, RATE)
    weights = network.shipped(encoder, heads)
    np.savez_compressed(arguments.out, **weights)
    np.savez_compressed(arguments.out, **weights, **likeness.fit(Model(arguments.out), studied))


if __name__ == "__main__":
    main()
