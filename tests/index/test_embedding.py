import numpy as np
import pytest

from apps.index import embedding
from apps.index.embedding import local, recipe
from apps.index.embedding.builtin import ENGLISH_MODEL
from apps.language import keeper


def test_the_default_model_gives_unit_vectors_that_do_not_depend_on_the_batch():
    vectors = embedding.embed(["a dog", "a puppy", "a tax return " * 5000, "", "\ud800"])
    assert (embedding.state(), vectors.dtype, vectors.shape) == ("ready", np.float32, (5, 768))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    assert np.array_equal(embedding.embed(["a dog"])[0], vectors[0])


def test_switched_off(settings):
    settings.EMBEDDING_MODEL = "off"
    assert (embedding.embed(["a dog"]), embedding.state()) == (None, "off")


def test_a_folder_without_a_model_fails_with_the_reason(settings, tmp_path, caplog):
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert (embedding.embed(["a dog"]), embedding.state()) == (None, "failed")
    assert "needs tokenizer.json" in caplog.text


def test_an_endpoint_is_called_with_its_key_and_read_in_order(fake_embeddings):
    vectors = embedding.embed(["tea", "coffee"])
    assert fake_embeddings.requests[-1] == ("/v1/embeddings", "Bearer key", ["tea", "coffee"])
    assert np.array_equal(vectors[0], embedding.embed(["tea"])[0])


def test_a_text_too_long_for_the_endpoint_is_cut(fake_embeddings):
    assert embedding.embed(["tea", "coffee " * 1000]).shape == (2, 64)


def test_a_server_that_takes_ten_texts_and_stumbles_still_embeds_all(fake_embeddings):
    fake_embeddings.most_texts = 10
    texts = [f"text {number}" for number in range(70)]
    assert embedding.embed(texts).shape == (70, 64)

    fake_embeddings.requests, fake_embeddings.failures = [], [429, 503]
    assert np.array_equal(embedding.embed(texts)[69], embedding.embed(texts[69:])[0])
    assert max(len(sent) for *_, sent in fake_embeddings.requests) <= 10


def test_a_local_model_is_run_as_its_own_files_say(settings, tmp_path):
    weights, vocabulary = local._find_files(ENGLISH_MODEL, settings.MODEL_CACHE_DIR)
    (tmp_path / "model.onnx").symlink_to(weights)
    (tmp_path / "tokenizer.json").symlink_to(vocabulary)
    plain = local.LocalEmbedder(str(tmp_path), None)
    (tmp_path / recipe.PROMPTS).write_text('{"prompts": {"query": "query: "}}')
    prefixed = local.LocalEmbedder(str(tmp_path), None)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / recipe.POOLING).write_text('{"pooling_mode_cls_token": true}')
    first_token = local.LocalEmbedder(str(tmp_path), None)

    assert np.array_equal(prefixed.embed(["tea"], as_query=True), plain.embed(["query: tea"]))
    assert np.array_equal(prefixed.embed(["tea"]), plain.embed(["tea"]))
    assert not np.allclose(first_token.embed(["tea"]), plain.embed(["tea"]), atol=0.01)
    assert first_token.tag != plain.tag
    (tmp_path / recipe.POOLING).write_text('{"pooling_mode_weightedmean_tokens": true}')
    with pytest.raises(ValueError, match="weightedmean"):
        local.LocalEmbedder(str(tmp_path), None)


def test_an_endpoint_that_is_down_is_left_alone_for_a_while(fake_embeddings, caplog):
    embedding.warm_up()
    fake_embeddings.status = 503
    assert embedding.embed(["zanzibar"]) is None
    calls = len(fake_embeddings.requests)
    assert (embedding.embed(["zanzibar"]), embedding.state()) == (None, "failed")
    assert len(fake_embeddings.requests) == calls
    assert "zanzibar" not in caplog.text


def test_a_failed_load_is_retried(fake_embeddings, monkeypatch):
    monkeypatch.setattr(keeper, "RETRY_SECONDS", 0)
    fake_embeddings.status = 503
    embedding.warm_up()
    assert embedding.state() == "failed"
    fake_embeddings.status = 200
    embedding.warm_up()
    assert embedding.embed(["tea"]).shape == (1, 64)


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("I'm using Flask-WTF, Werkzeug and Jinja2 with Gunicorn", True),
        ("omg yesss sooo goood", True),
        ("Morgen fahren wir zu meiner Schwester nach Leipzig", False),
        ("Besok saya mau nonton The Batman bersama teman kantor", False),
    ],
)
def test_jargon_and_slang_are_still_english(text, is_english):
    assert embedding.embed([text])[0, 384:].any() == is_english
