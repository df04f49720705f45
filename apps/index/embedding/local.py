"""A sentence-transformer in ONNX form, run in this process."""

import json
import logging
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import tokenizers

from apps.index.embedding.base import NO_VECTORS, Vectors, model_tag, unit, well_formed
from apps.index.embedding.landmarks import Landmarks
from apps.index.embedding.recipe import POOLING, Recipe
from apps.language.encoder import Recent, open_session

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
MAX_TOKENS = 192
MAX_CHARACTERS = MAX_TOKENS * 10
HUB_TIMEOUT_SECONDS = 10
# English BERT vocabularies have about 30,000 entries; multilingual ones over 100,000.
MULTILINGUAL_VOCABULARY = 60_000
_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "position_ids"}
_POOLED = "sentence_embedding"  # the output of a graph that does its own pooling

logger = logging.getLogger(__name__)


class LocalEmbedder:
    def __init__(self, name: str, cache_dir: Path | None, recipe: Recipe | None = None) -> None:
        weights, vocabulary = _find_files(name, cache_dir)
        self._recipe = recipe or _find_recipe(name, cache_dir)
        self._session = open_session(weights)
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _POOLED if _POOLED in outputs else outputs[0]
        if unknown := sorted(set(self._inputs) - _INPUTS):
            raise ValueError(f"{name} wants the input {unknown[0]}: export it without a cache")
        if self._recipe.has_dense_layer and self._output != _POOLED:
            raise ValueError(f"{name} ends in a dense layer that its ONNX file lacks")
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary)).compile()
        self._truncation = tokenizers.Truncation(MAX_TOKENS)
        self.english_only = self._tokenizer.get_vocab_size() < MULTILINGUAL_VOCABULARY
        self._recent = Recent(self._run)
        self.dimensions = self.embed(["."]).shape[1]
        is_plain = self._recipe == Recipe() and self._output == outputs[0]
        self.tag = model_tag(_checksum(weights), *([] if is_plain else [self._recipe]))

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks.of(self.embed)

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> Vectors:
        prefix = self._recipe.query_prefix if as_query else self._recipe.text_prefix
        # One at a time: a quantised model scales its activations over the whole batch, which
        # would make a text's vector depend on its companions. It also spares the padding.
        return unit(np.stack([self._read(prefix + text)[0] for text in texts]))

    def embed_by_sentence(self, texts: Sequence[str]) -> tuple[Vectors, list[Vectors]]:
        return self.embed(texts), [NO_VECTORS] * len(texts)

    def embed_query(self, text: str, *, all_english: bool) -> Vectors:
        return self.embed([text], as_query=True)

    def knows(self, word: str) -> bool:
        """Whether an uncased model has the word as one token."""
        return self._tokenizer.token_to_id(word.lower()) is not None

    def _read(self, text: str) -> Vectors:
        """The text's vector, then any of its sentences."""
        encoding = self._tokenizer.encode(
            well_formed(text, MAX_CHARACTERS), padding=None, truncation=self._truncation
        )
        return self._recent.vector(encoding.ids)

    def _run(self, tokens: Sequence[int]) -> Vectors:
        ids = np.array([tokens], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        states = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0]
        return self._pool(states[0], tokens) if states.ndim == 3 else states

    def _pool(self, states: Vectors, tokens: Sequence[int]) -> Vectors:
        return self._recipe.pool(states)[None]


def _find_recipe(name: str, cache_dir: Path | None) -> Recipe:
    if Path(name).is_dir():
        return Recipe.read(lambda file: path if (path := Path(name, file)).is_file() else None)
    # A repository of ONNX files often has no recipe, and names the model that it was made from.
    if not _hub_file(name, cache_dir, POOLING) and (
        own := _hub_file(name, cache_dir, "config.json")
    ):
        origin = json.loads(own.read_bytes()).get("_name_or_path", "")
        name = origin if origin.count("/") == 1 and origin[0].isalnum() else name
    return Recipe.read(partial(_hub_file, name, cache_dir))


def _hub_file(name: str, cache_dir: Path | None, filename: str) -> Path | None:
    """The hub's cache also remembers that a file does not exist."""
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    if found := hub.try_to_load_from_cache(name, filename, cache_dir=cache_dir):
        return Path(found) if isinstance(found, str) else None
    try:
        with suppress(RemoteEntryNotFoundError):  # a probe, since a download retries for minutes
            hub.get_hf_file_metadata(hub.hf_hub_url(name, filename), timeout=HUB_TIMEOUT_SECONDS)
        return Path(hub.hf_hub_download(name, filename, cache_dir=cache_dir))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # a model that was cached before must go on working offline
        logger.warning("%s of %s could not be read (%s).", filename, name, type(error).__name__)
        return None


def _find_files(name: str, cache_dir: Path | None) -> tuple[Path, Path]:
    """`name` is a folder or a Hugging Face repository. The hub is asked only on a cache miss."""
    if Path(name).is_dir():
        if files := _files_in(Path(name)):
            return files
        raise FileNotFoundError(f"{name} needs {TOKENIZER} and one of {', '.join(WEIGHTS)}")
    return cached_files(name, cache_dir) or _download(name, cache_dir)


def cached_files(name: str, cache_dir: Path | None) -> tuple[Path, Path] | None:
    # Read the hub's cache layout directly: importing its client costs about 30 MB.
    snapshots = (
        cache_dir.glob(f"models--{name.replace('/', '--')}/snapshots/*") if cache_dir else ()
    )
    return next(filter(None, map(_files_in, sorted(snapshots))), None)


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / each for each in WEIGHTS if (folder / each).is_file()), None)
    return (weights, folder / TOKENIZER) if weights and (folder / TOKENIZER).is_file() else None


def _download(name: str, cache_dir: Path | None) -> tuple[Path, Path]:
    import huggingface_hub as hub
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()

    def fetch(filename: str) -> Path:
        # A download retries for minutes when the hub is out of reach. This probe does not.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, filename), timeout=HUB_TIMEOUT_SECONDS)
        return Path(hub.hf_hub_download(name, filename, cache_dir=cache_dir))

    def cached(filename: str) -> Path | None:
        found = hub.try_to_load_from_cache(name, filename, cache_dir=cache_dir)
        return Path(found) if isinstance(found, str) else None

    vocabulary = cached(TOKENIZER) or fetch(TOKENIZER)
    if weights := next(filter(None, map(cached, WEIGHTS)), None):
        return weights, vocabulary
    for filename in WEIGHTS:
        try:
            return fetch(filename), vocabulary
        except EntryNotFoundError:
            continue
    raise FileNotFoundError(f"{name} has none of {', '.join(WEIGHTS)}")


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
