"""Holds one model for a process: loads it once, and tries again later when that fails."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from apps.index.embedding.base import Embedder, Vectors

State = Literal["loading", "ready", "failed", "off"]

RETRY_SECONDS = 30.0
# Enough to read a model from disk. Callers do not sit out a slow download.
FIRST_LOAD_PATIENCE_SECONDS = 15.0

logger = logging.getLogger(__name__)


class Keeper:
    def __init__(self, open_model: Callable[[], Embedder]) -> None:
        self.state: State = "loading"
        self._open_model = open_model
        self._model: Embedder | None = None
        self._lock = threading.Lock()
        self._attempt: threading.Thread | None = None
        self._retry_at = 0.0
        self._patient_until = time.monotonic() + FIRST_LOAD_PATIENCE_SECONDS

    def load(self) -> None:
        if attempt := self._start_if_due():
            attempt.join()

    def get(self) -> Embedder | None:
        if (attempt := self._start_if_due()) and self.state == "loading":
            attempt.join(max(0.0, self._patient_until - time.monotonic()))
        return self._model

    def embed(self, texts: Sequence[str]) -> Vectors | None:
        model = self.get()
        if model is None or self.state != "ready":
            return None
        if not texts:
            return np.empty((0, model.dimensions), np.float32)
        try:
            return model.embed(texts)
        except Exception as error:
            # Only the type: the message of such an error can quote the text.
            self._fail(type(error).__name__)
            return None

    def _start_if_due(self) -> threading.Thread | None:
        if self.state == "ready":
            return None
        with self._lock:
            running = self._attempt is not None and self._attempt.is_alive()
            if not running and time.monotonic() >= self._retry_at and self.state != "ready":
                self._attempt = threading.Thread(target=self._open, name="embedder", daemon=True)
                self._attempt.start()
            return self._attempt

    def _open(self) -> None:
        try:
            self._model = self._open_model()
        except Exception as error:
            self._fail(f"{type(error).__name__}: {error}")
        else:
            self.state = "ready"

    def _fail(self, reason: str) -> None:
        if self.state != "failed":
            logger.warning("No embedding model (%s). Keyword search serves meanwhile.", reason)
        self._retry_at = time.monotonic() + RETRY_SECONDS
        self.state = "failed"
