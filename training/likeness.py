"""Fits the map under which a statement lies near its change, a request to forget it and its fields.

It learns from every two texts of a batch, so it tells subjects apart far better than the judge,
which reads one pair at a time.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from apps.language.reader.clauses import question_in
from apps.language.reader.model import Model, unit
from training.examples import Example
from training.graph import WIDTH

STEPS, BATCH, RATE, DECAY = 1200, 256, 3e-3, 0.3
DROPOUT, SHARPNESS = 0.15, 14
HIDDEN, HIDDEN_GAIN = 512, 0.1


def fit(model: Model, examples: Sequence[Example]) -> dict[str, np.ndarray]:
    views = cache(model.views)
    table = np.array([[views(text) for text in it] for each in examples for it in _triples(each)])
    centre = table.mean(axis=(0, 1))
    inputs = torch.from_numpy(unit(table - centre)).flatten(2)
    width = inputs.shape[2]
    hidden = nn.Linear(width, HIDDEN)
    nn.init.normal_(hidden.weight, 0, 0.25)
    # It starts as the pretrained model's own vector, and weight decay keeps it near that.
    start = functional.pad(torch.eye(WIDTH), (0, width + HIDDEN - WIDTH))
    shift = nn.Parameter(torch.zeros_like(start))
    optimiser = torch.optim.AdamW([shift, *hidden.parameters()], RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = functional.dropout(inputs[torch.randint(len(inputs), [BATCH])], DROPOUT)
        widened = torch.cat([batch, hidden(batch).relu() * HIDDEN_GAIN], dim=2)
        _loss(functional.normalize(widened @ (start + shift).T, dim=2)).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    fitted = {
        "centre": centre,
        "hidden.weight": hidden.weight.detach().numpy() * HIDDEN_GAIN,
        "hidden.bias": hidden.bias.detach().numpy() * HIDDEN_GAIN,
        "weight": (start + shift).detach().numpy(),
        "bias": np.zeros(WIDTH),
    }
    return {f"heads.likeness.{name}": it.astype(np.float16) for name, it in fitted.items()}


def _loss(vectors: Tensor) -> Tensor:
    anchors, alike, near_misses = vectors.unbind(1)
    scores = anchors @ torch.cat([alike, near_misses]).T * SHARPNESS
    return functional.cross_entropy(scores, torch.arange(len(anchors)))


def _triples(example: Example) -> Iterator[tuple[str, str, str]]:
    """A text, one on the same matter, and a near miss."""
    if example.folder == "changes":
        fact, change, beside, repeat = (it.wording(it.marks[0]) for it in example.messages)
        yield from ((fact, change, beside), (change, repeat, beside), (fact, repeat, beside))
    if example.folder == "threads":
        for later, _, tied, beside in example.statements():
            yield from ((later, it, beside[-1]) for it in tied if beside)
    for missed in example.missed if example.request else ():
        yield from ((example.request, it.text, missed.text) for it in example.meant)
    if example.fields:
        message = example.messages[0]
        said = f"{question_in(message.asked)} {message.text}".lstrip()
        empty = [it.description for it in example.fields if not it.values]
        yield from (
            (said, it.description, empty[0]) for it in example.fields if it.values and empty
        )
