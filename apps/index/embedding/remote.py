"""Any endpoint that speaks OpenAI's embeddings protocol."""

from collections.abc import Sequence

import httpx
import numpy as np

from apps.index.embedding.base import Vectors, model_tag, unit, well_formed
from apps.index.embedding.landmarks import Landmarks

BATCH = 64
MAX_CHARACTERS = 2000
SHORTEST_CUT = 200
TOO_LONG = (400, 413, 422)
BATCH_TIMEOUT_SECONDS = 60
SINGLE_TIMEOUT_SECONDS = 5  # a single text is usually a query, with a reply waiting on it


class EndpointError(Exception):
    """Says what went wrong without the URL, which may hold a credential."""


class RemoteEmbedder:
    english_only = False

    def __init__(self, name: str, base_url: str, api_key: str) -> None:
        self._name = name
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._client = httpx.Client(base_url=base_url, headers=headers)
        self.landmarks = Landmarks.of(lambda it: unit(self._request(it, BATCH_TIMEOUT_SECONDS)))
        self.dimensions = self.landmarks.small_talk.shape[1]
        self.tag = model_tag(name, self.dimensions)

    def embed(self, texts: Sequence[str]) -> Vectors:
        timeout = SINGLE_TIMEOUT_SECONDS if len(texts) == 1 else BATCH_TIMEOUT_SECONDS
        batches = [texts[i : i + BATCH] for i in range(0, len(texts), BATCH)]
        vectors = np.concatenate([self._request(batch, timeout) for batch in batches])
        if vectors.shape[1] != self.dimensions:
            raise EndpointError("the endpoint changed the size of its vectors")
        return unit(vectors)

    def _request(
        self, texts: Sequence[str], timeout: float, limit: int = MAX_CHARACTERS
    ) -> Vectors:
        # OpenAI refuses an empty input.
        inputs = [well_formed(text, limit).strip() or "." for text in texts]
        response = self._client.post(
            "embeddings", json={"model": self._name, "input": inputs}, timeout=timeout
        )
        longest = max(map(len, inputs))
        if response.status_code in TOO_LONG and longest > SHORTEST_CUT:
            # Models differ in how much they read, and one long text must not stall all the rest.
            return self._request(texts, timeout, longest // 2)
        if not response.is_success:
            raise EndpointError(f"the endpoint answered {response.status_code}")
        rows = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise EndpointError("the endpoint did not return one vector for each text")
        return vectors
