"""Any endpoint that speaks OpenAI's embeddings protocol."""

import json
from collections.abc import Sequence

import numpy as np
import openai

from apps.index.embedding.base import NO_VECTORS, Vectors, model_tag, unit, well_formed
from apps.index.embedding.landmarks import Landmarks

LARGEST_BATCH = 32
MAX_CHARACTERS = 2000
SHORTEST_CUT = 200
TOO_MUCH = (400, 413, 422)
BATCH_TIMEOUT_SECONDS = 60
QUERY_TIMEOUT_SECONDS = 5  # a reply is waiting on it, so it is not tried again either


class EndpointError(Exception):
    """Says what went wrong without the URL, which may hold a credential, or the server's words."""


class RemoteEmbedder:
    english_only = False

    def __init__(self, name: str, base_url: str, api_key: str) -> None:
        self._name, self._batch = name, LARGEST_BATCH
        # Without a key of ours, the package would take one from the environment.
        self._patient = openai.OpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=BATCH_TIMEOUT_SECONDS
        )
        self._hurried = self._patient.with_options(timeout=QUERY_TIMEOUT_SECONDS, max_retries=0)
        self.landmarks = Landmarks.of(lambda texts: self._in_batches(self._patient, texts))
        self.dimensions = self.landmarks.small_talk.codes.shape[1]
        self.tag = model_tag(name, self.dimensions)

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> Vectors:
        client = self._hurried if as_query or len(texts) == 1 else self._patient
        vectors = self._in_batches(client, texts)
        if vectors.shape[1] != self.dimensions:
            raise EndpointError("the endpoint changed the size of its vectors")
        return vectors

    def embed_by_sentence(self, texts: Sequence[str]) -> tuple[Vectors, list[Vectors]]:
        return self.embed(texts), [NO_VECTORS] * len(texts)

    def embed_query(self, text: str, *, all_english: bool) -> Vectors:
        return self.embed([text], as_query=True)

    def _in_batches(self, client: openai.OpenAI, texts: Sequence[str]) -> Vectors:
        # OpenAI refuses an empty input.
        left, done = [well_formed(text, MAX_CHARACTERS).strip() or "." for text in texts], []
        while left:
            batch, left = left[: self._batch], left[self._batch :]
            done.append(self._request(client, batch)[0])
        return unit(np.concatenate(done))

    def _request(self, client: openai.OpenAI, texts: list[str]) -> tuple[Vectors, bool]:
        """The vectors, and whether a text had to be cut.

        A server does not say whether it got too many texts or too long a one. Halving finds out.
        """
        try:
            return self._post(client, texts), False
        except openai.APIStatusError as error:
            can_shrink = len(texts) > 1 or len(texts[0]) > SHORTEST_CUT
            if not (error.status_code in TOO_MUCH and can_shrink):
                raise EndpointError(f"the endpoint answered {error.status_code}") from None
        if len(texts) == 1:
            return self._request(client, [texts[0][: len(texts[0]) // 2]])[0], True
        half = (len(texts) + 1) // 2
        vectors, cuts = zip(
            *(self._request(client, it) for it in (texts[:half], texts[half:])), strict=True
        )
        if not any(cuts):
            self._batch = min(self._batch, half)
        return np.concatenate(vectors), any(cuts)

    def _post(self, client: openai.OpenAI, texts: list[str]) -> Vectors:
        response = client.embeddings.with_raw_response.create(
            model=self._name, input=texts, encoding_format="float"
        )
        rows = sorted(json.loads(response.content)["data"], key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise EndpointError("the endpoint did not return one vector for each text")
        return vectors
