import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from apps.language.encoder.layers import Floats

_KEPT = 64


class Recent:
    """A model's latest vectors, since a note is often its message word for word.

    The keys are digests, never words.
    """

    def __init__(self, compute: Callable[[Sequence[int]], Floats]) -> None:
        self._compute = compute
        self._vectors: OrderedDict[bytes, Floats] = OrderedDict()
        self._lock = threading.Lock()

    def vector(self, ids: Sequence[int]) -> Floats:
        key = hashlib.blake2b(np.array(ids).tobytes(), digest_size=16).digest()
        if (vector := self._vectors.get(key)) is None:
            vector = self._compute(ids).copy()  # or a row would keep its whole matrix alive
            with self._lock:
                self._vectors[key] = vector
                if len(self._vectors) > _KEPT:
                    self._vectors.popitem(last=False)
        return vector
