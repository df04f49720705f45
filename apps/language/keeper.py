"""Holds one model for a process: loads it once, and tries again later when that fails."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, Literal, TypeVar

State = Literal["loading", "ready", "failed", "off"]
Model = TypeVar("Model")

RETRY_SECONDS = 30.0
# Enough to read a model from disk. Callers do not sit out a slow download.
FIRST_LOAD_PATIENCE_SECONDS = 15.0

logger = logging.getLogger(__name__)


class Keeper(Generic[Model]):
    def __init__(self, open_model: Callable[[], Model], warning: str) -> None:
        """The warning is logged when the model fails, with the reason in place of its %s."""
        self.state: State = "loading"
        self._open_model = open_model
        self._warning = warning
        self._model: Model | None = None
        self._lock = threading.Lock()
        self._attempt: threading.Thread | None = None
        self._retry_at = 0.0
        self._patient_until = 0.0

    def load(self) -> None:
        if attempt := self._start_if_due():
            attempt.join()

    def get(self) -> Model | None:
        if (attempt := self._start_if_due()) and self.state == "loading":
            attempt.join(max(0.0, self._patient_until - time.monotonic()))
        return self._model

    def fail(self, reason: str) -> None:
        if self.state != "failed":
            logger.warning(self._warning, reason)
        self._retry_at = time.monotonic() + RETRY_SECONDS
        self.state = "failed"

    def _start_if_due(self) -> threading.Thread | None:
        if self.state == "ready":
            return None
        with self._lock:
            if self._attempt is None:
                self._patient_until = time.monotonic() + FIRST_LOAD_PATIENCE_SECONDS
            running = self._attempt is not None and self._attempt.is_alive()
            if not running and time.monotonic() >= self._retry_at and self.state != "ready":
                self._attempt = threading.Thread(target=self._open, name="model", daemon=True)
                self._attempt.start()
            return self._attempt

    def _open(self) -> None:
        try:
            self._model = self._open_model()
        except Exception as error:
            self.fail(f"{type(error).__name__}: {error}")
        else:
            self.state = "ready"
