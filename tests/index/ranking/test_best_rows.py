import numpy as np
import pytest

from apps.index.ranking.signals import best_rows


@pytest.mark.parametrize("size", [5, 500, 50_000])
@pytest.mark.parametrize("distinct", [3, 10**9])
def test_the_best_rows_are_those_a_full_sort_finds(size, distinct):
    random = np.random.default_rng(0)
    scores = random.integers(distinct, size=size).astype(np.float32)
    visible = random.random(size) < 0.7

    rows = best_rows(scores, visible, 100)

    assert visible[rows].all()
    assert sorted(scores[rows]) == sorted(scores[visible])[-100:]
