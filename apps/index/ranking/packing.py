"""Build a shelf straight from texts, for what is ranked without being indexed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import numpy as np

from apps.index.ranking import sentences
from apps.index.ranking.analysis import analyse
from apps.index.ranking.shelf import RECORD, Batch, Shelf
from apps.index.ranking.vectors import Floats, quantise


class Text(NamedTuple):
    text: str
    at: datetime
    speaker: str = ""
    group: int = 0
    role: str = ""


def shelf_of(
    texts: Sequence[Text], vectors: Floats | None = None, of_sentences: Sequence[Floats] = ()
) -> Shelf:
    """The nth text gets the id `UUID(int=n)`."""
    analyses = [analyse(each.text, each.at, each.speaker, each.role) for each in texts]
    records = np.zeros(len(texts), RECORD)
    records["key"] = records["position"] = np.arange(len(texts))
    records["id"] = [UUID(int=n).bytes for n in range(len(texts))]
    records["group"] = [UUID(int=each.group).bytes for each in texts]
    records["day"] = [each.at.toordinal() for each in texts]
    records["term_count"] = [len(each.terms) // 4 for each in analyses]
    records["speaker"] = [int.from_bytes(each.speaker[:4]) for each in analyses]
    records["sentence_count"] = [len(each) for each in of_sentences] or 0
    records["has_vector"] = vectors is not None
    for name in "first_day", "last_day", "length", "traits":
        records[name] = [getattr(each, name) for each in analyses]
    codes = np.empty((0, 0), np.int8) if vectors is None else quantise(vectors)
    terms = np.frombuffer(b"".join(each.terms for each in analyses), ">u4")
    shelf = Shelf(codes.shape[1])
    packed = b"".join(map(sentences.pack, of_sentences))
    shelf.add(Batch(records, terms, codes, {each.speaker for each in analyses}, packed))
    return shelf
