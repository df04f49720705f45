"""A mean-pooled sentence-transformer in ONNX form, run in this process."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

from apps.index.embedding.base import Vectors, model_tag, unit, well_formed
from apps.index.embedding.landmarks import Landmarks

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
MAX_TOKENS = 192
MAX_CHARACTERS = MAX_TOKENS * 10
HUB_TIMEOUT_SECONDS = 10
# English BERT vocabularies have about 30,000 entries; multilingual ones over 100,000.
MULTILINGUAL_VOCABULARY = 60_000


class LocalEmbedder:
    def __init__(self, name: str, cache_dir: Path | None) -> None:
        weights, vocabulary = _find_files(name, cache_dir)
        options = onnxruntime.SessionOptions()
        # Requests already run side by side, and a pool of spinning threads would starve them.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary)).compile()
        self._truncation = tokenizers.Truncation(MAX_TOKENS)
        self.english_only = self._tokenizer.get_vocab_size() < MULTILINGUAL_VOCABULARY
        self.dimensions = self.embed(["."]).shape[1]
        self.tag = model_tag(_checksum(weights))

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks.of(self.embed)

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One at a time: a quantised model scales its activations over the whole batch, which
        # would make a text's vector depend on its companions. It also spares the padding.
        return unit(np.stack([self._embed_one(text) for text in texts]))

    def knows(self, word: str) -> bool:
        """Whether the word is one token, between the start and end marks."""
        return len(self._tokenizer.encode(word, padding=None).ids) == 3

    def _embed_one(self, text: str) -> Vectors:
        encoding = self._tokenizer.encode(
            well_formed(text, MAX_CHARACTERS), padding=None, truncation=self._truncation
        )
        ids = np.array([encoding.ids], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return states[0].mean(axis=0)


def _find_files(name: str, cache_dir: Path | None) -> tuple[Path, Path]:
    """`name` is a folder or a Hugging Face repository. The hub is asked only on a cache miss."""
    if Path(name).is_dir():
        if files := _files_in(Path(name)):
            return files
        raise FileNotFoundError(f"{name} needs {TOKENIZER} and one of {', '.join(WEIGHTS)}")
    if cache_dir:
        # Read the hub's cache layout directly: importing its client costs about 30 MB.
        repository = cache_dir / f"models--{name.replace('/', '--')}"
        for snapshot in sorted(repository.glob("snapshots/*")):
            if files := _files_in(snapshot):
                return files
    return _download(name, cache_dir)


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
