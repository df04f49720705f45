from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.index.ranking.postings import Postings


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.lists(st.sampled_from([0, 1, 7, 2**32 - 1]), max_size=20), max_size=20))
def test_counts_survive_merging(documents):
    postings, wanted = Postings(), [2**32 - 1, 0, 7, 5]
    for row, terms in enumerate(documents):
        postings.add(np.array(terms, np.uint32), np.full(len(terms), row))
    found = zip(*postings.find(np.array(wanted, np.uint32)), strict=True)
    expected = Counter((t, row) for row, terms in enumerate(documents) for t in terms if t != 1)
    assert {(wanted[term], row): count for term, row, count in found} == expected
