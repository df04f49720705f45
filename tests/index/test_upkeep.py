from datetime import UTC, datetime
from uuid import uuid4

import pytest

from apps.index import services, sources, upkeep
from apps.index.models import Entry
from apps.index.selectors import similar
from apps.index.upkeep import Progress

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("fake_embeddings")]
SCOPE, ITEM, TEXT = uuid4(), uuid4(), "likes green tea"


def put(*, embed):
    item = services.Indexable(ITEM, "memo", TEXT, datetime.now(UTC))
    services.put(SCOPE, services.prepare([item], embed=embed))


@pytest.mark.parametrize("other_model", ["second-64", "second-32"])
def test_after_a_model_change_keywords_serve_until_vectors_are_made_again(
    settings, monkeypatch, other_model
):
    monkeypatch.setattr(sources, "loaders", {"memo": lambda ids: dict.fromkeys(ids, TEXT)})
    put(embed=True)
    assert similar(SCOPE, "memo", TEXT)[0].cosine == pytest.approx(1)

    settings.EMBEDDING_MODEL = other_model
    [meanwhile] = similar(SCOPE, "memo", TEXT)
    assert (meanwhile.id, meanwhile.cosine) == (ITEM, None)
    assert upkeep.progress() == Progress(embedded=0, waiting=1)

    assert upkeep.fill_vectors() == 1
    assert upkeep.progress() == Progress(embedded=1, waiting=0)
    assert similar(SCOPE, "memo", TEXT)[0].cosine == pytest.approx(1)


def test_an_item_that_its_store_wants_no_vector_for_stops_waiting(monkeypatch):
    monkeypatch.setattr(sources, "loaders", {"memo": lambda ids: {}})
    put(embed=False)
    assert upkeep.fill_vectors() == 0
    assert upkeep.progress() == Progress(embedded=0, waiting=0)


def test_a_scope_erased_while_its_text_is_embedded_stays_erased(monkeypatch):
    def load_then_erase(ids):
        services.drop_scope(SCOPE)
        return dict.fromkeys(ids, TEXT)

    monkeypatch.setattr(sources, "loaders", {"memo": load_then_erase})
    put(embed=False)
    assert upkeep.fill_vectors() == 0
    assert not Entry.objects.filter(scope_id=SCOPE).exists()
