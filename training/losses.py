"""What one batch teaches."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from apps.language.reader import labels
from training.batches import Batch
from training.encoding import UNKNOWN, Encoded
from training.network import Encoder, Heads
from training.questions import Asked

WEIGHTS = {"roles": 3.0, "sensitive": 2.5, "flags": 0.8, "relation": 1.5}


def losses(encoder: Encoder, heads: Heads, batch: Batch) -> dict[str, Tensor]:
    plain = [torch.from_numpy(encoder.base.inputs(it.ids)) for it in batch.messages]
    paired = [
        torch.from_numpy(encoder.base.inputs(it.pair.ids))
        + torch.from_numpy(it.pair.hints) @ heads.hints[it.question]
        for it in batch.asked
    ]
    states = encoder([*plain, *paired])
    found = _tags(heads, list(zip(batch.messages, states, strict=False))) if plain else {}
    found |= _answers(heads, list(zip(batch.asked, states[len(plain) :], strict=True)))
    return {name: loss * WEIGHTS.get(name, 1.0) for name, loss in found.items()}


def _tags(heads: Heads, read: Sequence[tuple[Encoded, Tensor]]) -> dict[str, Tensor]:
    scores = heads.tags(torch.cat([states[encoded.own] for encoded, states in read]))
    targets = zip(*(encoded.targets() for encoded, _ in read), strict=True)
    roles, sensitive, flags = (torch.from_numpy(np.concatenate(it)) for it in targets)
    # A short message counts for nearly as much as a long one.
    weights = torch.cat([torch.full([len(it.spans)], len(it.spans) ** -0.6) for it, _ in read])
    weights /= weights.sum()
    role_scores = scores[:, labels.ROLE_COLUMNS]
    by_role = functional.cross_entropy(role_scores, roles, reduction="none")
    # Whether a clause lasts, or asks to forget, matters more than its topic or its scope.
    by_lasting = _by_group(role_scores, roles, labels.TOPIC_COLUMNS)
    by_asking = _by_group(role_scores, roles, labels.REQUEST_COLUMNS)
    private = scores[:, labels.SENSITIVE_COLUMNS]
    by_topic = functional.cross_entropy(private, sensitive, reduction="none")
    by_flag = functional.binary_cross_entropy_with_logits(
        scores[:, labels.FLAG_COLUMNS], flags.clamp(min=0), reduction="none"
    )
    return {
        "roles": (by_role + by_lasting + 2 * by_asking) / 2 @ weights,
        "sensitive": by_topic @ weights,
        "flags": (by_flag * (flags != UNKNOWN)).sum(1) @ weights,
    }


def _by_group(scores: Tensor, roles: Tensor, group: slice) -> Tensor:
    chances = scores.softmax(1)[:, group].sum(1).clamp(1e-5, 1 - 1e-5)
    is_in_it = ((roles >= group.start) & (roles < group.stop)).float()
    return functional.binary_cross_entropy(chances, is_in_it, reduction="none")


def _answers(heads: Heads, read: Sequence[tuple[Asked, Tensor]]) -> dict[str, Tensor]:
    each: dict[str, list[Tensor]] = {}
    for asked, states in read:
        chances = heads.answer(asked.question, asked.pair, states).log_softmax(0)
        each.setdefault(asked.question, []).append(-chances[asked.answer])
        if any(asked.inside):
            scores = heads.inside(states[asked.pair.split : -1])[:, 0]
            wrong = functional.binary_cross_entropy_with_logits(scores, torch.tensor(asked.inside))
            each.setdefault("inside", []).append(wrong * len(scores) ** 0.5)
    return {name: torch.stack(it).sum() / len(read) for name, it in each.items()}
