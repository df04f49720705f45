"""The tuned layers and their heads, loaded once for a process."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.language import encoder
from apps.language.encoder import Floats
from apps.language.encoder.base import END, START
from apps.language.keeper import Keeper, State
from apps.language.reader import labels
from apps.language.reader.pairs import Pair, rarity
from apps.language.sentences import sentence_spans

WEIGHTS = Path(__file__).with_name("weights.npz")
# A copy tuned further on profile fields. Its matrices are stored as what they differ by.
FIELD_WEIGHTS = Path(__file__).with_name("fields.npz")
DEPTH = 4  # the base model's last two layers blur each token into the whole text
WINDOW_TOKENS, LEAD_IN_TOKENS = 72, 10
SENSE_TOKENS = 64
QUESTION_TOKENS = 28
# A longer message explains itself, and reading the question too would only cost time.
LONGEST_ANSWER_TOKENS = 26
FEATURE_GAIN = 6  # so that a few plain features hold their own beside a thousand states
_WINDOWS_REMEMBERED = 48
_COMMAS = (", ", "; ", "，", "、")


class Unavailable(Exception):
    """The base weights could not be had yet."""


@dataclass(frozen=True)
class Window:
    """Some sentences of a text, with a row for each token."""

    spans: list[tuple[int, int]]
    saw_question: bool
    roles: Floats
    sensitive: Floats
    flags: Floats

    def flag(self, name: str) -> Floats:
        return self.flags[:, labels.FLAGS.index(name)]


class Model:
    def __init__(self, weights: Mapping[str, np.ndarray] | None = None) -> None:
        self.base = encoder.open_base()
        weights = dict(weights or load(WEIGHTS))
        self.tag = weights.pop("tag").tobytes()
        heads = [name for name in weights if name.startswith("heads.")]
        self._heads = {name[6:]: weights.pop(name).astype(np.float32) for name in heads}
        self._layers = encoder.Layers(weights, DEPTH)
        # One message is read for several purposes in a row. The keys are digests, never words.
        self._recent: OrderedDict[bytes, Floats] = OrderedDict()
        self._lock = threading.Lock()

    @cached_property
    def of_fields(self) -> "Model":
        """It answers the questions about profile fields, and is loaded once a schema has some."""
        shared, own = load(WEIGHTS), load(FIELD_WEIGHTS)
        if own.pop("differs_from").tobytes() != self.tag:
            raise ValueError(f"{FIELD_WEIGHTS.name} was not made with this {WEIGHTS.name}.")
        matrices = {name: it + shared[name] for name, it in own.items() if it.dtype == np.int8}
        return Model(own | matrices)

    def windows(self, text: str, question: str = "", most: int | None = None) -> Iterator[Window]:
        """With `most`, the middle of a longer text is passed over."""
        tokens = self.base.tokens(text)
        is_short = question and len(tokens.ids) <= LONGEST_ANSWER_TOKENS
        asked = self.base.tokens(question).ids[-QUESTION_TOKENS:] if is_short else []
        cuts = list(cuts_of(text, tokens.spans))
        if most and len(cuts) > most:
            cuts = cuts[: most - most // 3] + cuts[len(cuts) - most // 3 :]
        for lead_in, cut in cuts:
            states = self._run(sequence(asked, tokens.ids[lead_in : cut.stop]))
            scores = self._dense("tags", states[-1 - len(tokens.ids[cut]) : -1])
            yield Window(
                tokens.spans[cut],
                bool(asked),
                softmax(scores[:, labels.ROLE_COLUMNS]),
                softmax(scores[:, labels.SENSITIVE_COLUMNS]),
                sigmoid(scores[:, labels.FLAG_COLUMNS]),
            )

    def vector(self, text: str) -> Floats:
        """It lies near those of other texts on the same matter, even if they share no word."""
        centred = unit(self.views(text) - self._heads["likeness.centre"]).ravel()
        hidden = np.maximum(self._dense("likeness.hidden", centred), 0)
        return unit(self._dense("likeness", np.concatenate([centred, hidden])))

    def views(self, text: str) -> Floats:
        """The pretrained layers and words know more subjects than the tuned layers were shown."""
        ids = self.base.tokens(text[: SENSE_TOKENS * 12]).ids[:SENSE_TOKENS] or [END]
        tuned = self._run(sequence([], ids))[1:-1].mean(axis=0)
        words = rarity(ids) @ self.base.words(ids)
        return unit(np.stack([self.base.embed(text, SENSE_TOKENS), words, tuned]))

    def judge(self, question: str, pair: Pair) -> tuple[Floats, Floats]:
        """The chance of each answer, and of each token of the second text being the value."""
        states = self._run(pair.ids, pair.hints @ self._heads[f"hints.{question}"])
        first, second = states[1 : pair.split - 2], states[pair.split : -1]
        whole = [states[0], first.mean(axis=0), second.mean(axis=0), pair.features * FEATURE_GAIN]
        answers = softmax(self._dense(f"answers.{question}", np.concatenate(whole)))
        return answers, sigmoid(self._dense("inside", second))[:, 0]

    def _dense(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self._heads[f"{name}.weight"].T + self._heads[f"{name}.bias"]

    def _run(self, ids: list[int], hints: Floats | float = 0.0) -> Floats:
        inputs = self.base.inputs(ids) + hints
        key = hashlib.blake2b(inputs.sum(axis=1).tobytes(), digest_size=16).digest()
        if (states := self._recent.get(key)) is None:
            states = self._layers.run(inputs)
            with self._lock:
                self._recent[key] = states
                if len(self._recent) > _WINDOWS_REMEMBERED:
                    self._recent.popitem(last=False)
        return states


_keeper = Keeper(Model, "No built-in reader (%s). Messages are stored, and learned from later.")


def model() -> Model:
    if loaded := _keeper.get():
        return loaded
    raise Unavailable


def is_ready() -> bool:
    return _keeper.get() is not None


def state() -> State:
    return _keeper.state


def warm_up() -> None:
    """Load the model now, and return once it is ready or has failed."""
    _keeper.load()


def load(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as file:
        return dict(file)


def sequence(asked: Sequence[int], said: Sequence[int]) -> list[int]:
    return [START, *asked, END, *said, END] if asked else [START, *said, END]


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def sigmoid(scores: NDArray[Any]) -> Floats:
    return (1 + np.tanh(scores / 2)) / 2


def cuts_of(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[int, slice]]:
    """Runs of tokens that fit a window, and end with a sentence where they can.

    Each comes with the token to read from, since the rest of a sentence needs the words before it.
    """
    start = lead_in = 0
    if len(spans) > WINDOW_TOKENS:
        ends = {end for _, end in sentence_spans(text)}
        while len(spans) - start > WINDOW_TOKENS:
            fitting = range(start + WINDOW_TOKENS, start, -1)
            sentences = (it for it in fitting if spans[it - 1][1] in ends)
            clauses = (it for it in fitting if text.startswith(_COMMAS, spans[it - 1][0]))
            stop = next(chain(sentences, clauses), fitting[0])
            yield lead_in, slice(start, stop)
            lead_in = stop if spans[stop - 1][1] in ends else max(start, stop - LEAD_IN_TOKENS)
            start = stop
    if spans:
        yield lead_in, slice(start, len(spans))
