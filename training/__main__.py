"""Trains the built-in reader and writes its weights into the package: `python -m training`."""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from apps.language.encoder import open_base
from apps.language.reader.model import FIELD_WEIGHTS, WEIGHTS, Model, load
from training import examples, likeness, network
from training.batches import Batch, epoch, reworded
from training.fields import FieldExaminer
from training.fitting import fit
from training.questions import Examiner
from training.rounding import rounded
from training.synonyms import Synonyms

SEED, EPOCHS, RATE = 7, 10, 1.2e-4
SAMPLE_BATCHES = 40  # that show the rounding what the layers are given


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--start", type=Path, help="tuned weights to go on from")
    parser.add_argument("--out", type=Path, default=WEIGHTS.parent, help="a folder")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(SEED)
    chance, base = random.Random(SEED), open_base()
    studied = [it for it in examples.load() if not it.is_held_out]
    encoder, heads = network.Encoder(base), network.Heads()
    if arguments.start:
        network.restore(encoder, heads, load(arguments.start))
    said = (it.text for example in studied for it in (*example.messages, *example.meant))
    synonyms = Synonyms(base, said, chance)

    def tuned(deal: Callable[[], list[Batch]]) -> dict[str, np.ndarray]:
        fit(
            encoder,
            heads,
            lambda: [reworded(it, synonyms) for it in deal()],
            arguments.epochs,
            RATE,
        )
        return network.shipped(rounded(encoder, heads, deal()[:SAMPLE_BATCHES]), heads)

    examiner = Examiner(base, studied, chance)
    shared = tuned(lambda: epoch(studied, examiner, chance))
    fitted = likeness.fit(Model(shared), studied)
    own = tuned(FieldExaminer(base, studied, chance).epoch).items()
    differences = {name: it - shared[name] if it.dtype == np.int8 else it for name, it in own}
    np.savez_compressed(arguments.out / WEIGHTS.name, **shared, **fitted)
    np.savez_compressed(
        arguments.out / FIELD_WEIGHTS.name, **differences, differs_from=shared["tag"]
    )


if __name__ == "__main__":
    main()
