"""The pretrained model's files: its vocabulary, its word table and its own layers."""

import json
import mmap
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from apps.language.encoder.layers import Floats, Layers, quantised
from apps.language.encoder.recent import Recent

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
WEIGHTS, VOCABULARY = "model.safetensors", "sentencepiece.bpe.model"
START, END, UNKNOWN = 0, 2, 3
DEPTH, MOST_TOKENS = 6, 512
HUB_TIMEOUT_SECONDS = 10

_cache_dir = Path("~/.cache/memoryhub/models").expanduser()
_opening = threading.Lock()


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    spans: list[tuple[int, int]]


class Base:
    def __init__(self, folder: Path) -> None:
        import sentencepiece  # late, like onnxruntime: most commands never need it

        self._pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / VOCABULARY))
        # Nine tenths of the file is the word table. Mapped, only the rows in use take memory.
        with (folder / WEIGHTS).open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._file.madvise(mmap.MADV_RANDOM)
        self._data_start = 8 + int.from_bytes(self._file[:8], "little")
        self._header = json.loads(self._file[8 : self._data_start])
        self._words = self._halves("embeddings.word_embeddings.weight")
        # This family of models counts positions from 2.
        self._places = self.tensor("embeddings.position_embeddings.weight")[2:]
        self._places += self.tensor("embeddings.token_type_embeddings.weight")[0]
        self._recent = Recent(lambda ids: self._layers.run(self.inputs(ids))[0])

    def tokens(self, text: str) -> Tokens:
        pieces = self._pieces.encode(text, return_type="offset_mapping")
        return Tokens(_as_rows(pieces["ids"]), pieces["offsets"])

    def inputs(self, ids: Sequence[int]) -> Floats:
        """What the first layer is given, for ids that include the start and end marks."""
        return self.words(ids) + self._places[: len(ids)]

    def words(self, ids: Sequence[int]) -> Floats:
        return _widened(self._words[list(ids)])

    def embed(self, text: str, most_tokens: int = MOST_TOKENS) -> Floats:
        """The pretrained model's own vector for the text, not yet of unit length."""
        ids = _as_rows(self._pieces.encode(text[: most_tokens * 12]))[: most_tokens - 2]
        return self._recent.vector([START, *ids, END])

    def tensor(self, name: str) -> Floats:
        return _widened(self._halves(name))

    def layer_names(self, depth: int = DEPTH) -> list[str]:
        starts = ("embeddings.LayerNorm", *(f"encoder.layer.{it}." for it in range(depth)))
        return [it for it in self._header if it.startswith(starts)]

    @cached_property
    def _layers(self) -> Layers:
        return Layers(quantised((name, self.tensor(name)) for name in self.layer_names()), DEPTH)

    def _halves(self, name: str) -> np.ndarray:
        start, end = self._header[name]["data_offsets"]
        flat = np.frombuffer(self._file, np.uint16, (end - start) // 2, self._data_start + start)
        return flat.reshape(self._header[name]["shape"])


def keep_in(cache_dir: Path) -> None:
    global _cache_dir
    _cache_dir = cache_dir


def open_base() -> Base:
    """One for the process. It downloads the files if need be, and raises if it cannot."""
    with _opening:
        return _open(download())


@cache
def _open(folder: Path) -> Base:
    return Base(folder)


def is_downloaded() -> bool:
    return _cached() is not None


def _cached() -> Path | None:
    # The hub's cache is read directly, since importing its client costs about 30 MB.
    for folder in (_cache_dir / f"models--{REPOSITORY.replace('/', '--')}").glob("snapshots/*"):
        if (folder / WEIGHTS).is_file() and (folder / VOCABULARY).is_file():
            return folder
    return None


def download() -> Path:
    if folder := _cached():
        return folder
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    # A download retries for minutes when the hub is out of reach. This probe does not.
    hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, WEIGHTS), timeout=HUB_TIMEOUT_SECONDS)
    hub.hf_hub_download(REPOSITORY, VOCABULARY, cache_dir=_cache_dir)
    return Path(hub.hf_hub_download(REPOSITORY, WEIGHTS, cache_dir=_cache_dir)).parent


def _as_rows(pieces: list[int]) -> list[int]:
    """The model's table has one more special row than the vocabulary file."""
    return [it + 1 if it else UNKNOWN for it in pieces]


def _widened(halves: np.ndarray) -> Floats:
    """A bfloat16 is the upper half of a float32."""
    return (halves.astype(np.uint32) << 16).view(np.float32)
