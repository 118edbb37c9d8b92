"""The real model, from the hub or its cache."""

import json

import numpy as np
import pytest
from django.conf import settings
from django.core.management import CommandError

from assistant.errors import ModelError, ModelMissing
from assistant.policy.models import AuditEntry
from assistant.providers import local
from tests.support.imports import imported
from tests.support.register import ROOT, run_command
from tests.support.semantic import numbers
from tests.support.stacks import once_for_both

pytestmark = pytest.mark.skipif(not local.is_installed(), reason="ctranslate2 is not installed")


@pytest.fixture(autouse=True)
def enabled(builtin, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_SEMANTIC_ENABLED", "true")


def test_the_demo_is_searched_across_languages_with_nothing_sent(ask):
    try:
        local.LocalModel(local.DEFAULT_MODELS[0], settings.HOME).prepare()
    except ModelMissing as error:
        pytest.skip(error.detail)
    imported("Ref,Object,Engineer,Repair Cost\nL1,Vase,Ann Lee,10\nL2,Clock,Bob Ray,20\n", name="Loans.csv")
    run_command("rebuild_semantic_index")

    translated, resembling = ask("combien de prêts ?"), ask("combien de loans par prêteur ?")
    assert (translated.results[0].total, translated.notices) == (
        2,
        ["J’ai lu «\xa0prêts\xa0» comme «\xa0loans\xa0»."],
    )
    assert resembling.outcome == ask("prêts réparés").outcome == "not_understood"
    assert ask("séparation des tâches").results[0].records[0].title == "Segregation of duties"
    assert ask("recette de crêpes").outcome == "not_understood"
    assert ask("requirements about the weather tomorrow").outcome == "not_understood"

    lines = (ROOT / "ops/benchmarks/demo-topics.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [(set(numbers(case["query"])), set(case["relevant"])) for case in map(json.loads, lines[::2])]
    right = [bool(found & relevant) if relevant else not found for found, relevant in cases]
    assert sum(right) >= 0.9 * len(right)
    assert not AuditEntry.objects.exists()


def test_a_model_that_cannot_be_had_gives_way_to_the_next(tmp_path):
    absent, present = (local.LocalModel(str(tmp_path), tmp_path / home) for home in ("a", "b"))
    absent.folder.parent.parent.mkdir()
    present.folder.mkdir(parents=True)

    assert local.first_to_be_had([absent, present]) is present


@pytest.mark.parametrize(("files", "cause"), [((), "lacks config.json"), (local.MODEL_FILES, "BERT or XLM")])
def test_a_folder_that_holds_no_model_is_named_as_the_cause(tmp_path, monkeypatch, ask, files, cause):
    (tmp_path / "1_Pooling").mkdir()
    for name in files:
        (tmp_path / name).write_text("{}")
    monkeypatch.setenv("AI_ASSISTANT_EMBED_MODEL", str(tmp_path))
    with pytest.raises(CommandError, match=cause):
        run_command("rebuild_semantic_index")
    assert "not available" in ask("requirements about shredding").notices[0]


def tiny_model(folder, pooling):
    """A BERT of one layer, with the same weights each time."""
    from safetensors.numpy import save_file

    (folder / "1_Pooling").mkdir(parents=True)
    layer = "encoder.layer.0"
    linear = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
    linear += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    norms = [f"{part}.LayerNorm" for part in ("embeddings", f"{layer}.attention.output", f"{layer}.output")]
    tables = [f"embeddings.{part}_embeddings" for part in ("word", "position", "token_type")]
    shapes = {f"{name}.weight": (8, 8) for name in linear + tables}
    shapes |= {f"{name}.weight": (8,) for name in norms} | {f"{name}.bias": (8,) for name in linear + norms}
    chance = np.random.default_rng(0)
    save_file(
        {name: chance.standard_normal(shape, "f") for name, shape in shapes.items()},
        folder / "model.safetensors",
    )
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    words = {"type": "WordLevel", "vocab": {"?": 0, "a": 1, "b": 2}, "unk_token": "?"}
    for name, content in {
        "config.json": config | {"num_hidden_layers": 1, "num_attention_heads": 2},
        "tokenizer.json": {"version": "1.0", "model": words, "pre_tokenizer": {"type": "Whitespace"}},
        "1_Pooling/config.json": pooling,
    }.items():
        (folder / name).write_text(json.dumps(content))
    return local.LocalModel(str(folder), folder)


def test_pooling_is_read_as_sentence_transformers_saves_it_now_and_did_before(tmp_path_factory):
    def vector(**pooling):
        model = tiny_model(tmp_path_factory.mktemp("model"), pooling)
        model.prepare()
        return model.embed(["a b"]).tolist()

    first = vector(pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    mean = vector(pooling_mode_cls_token=False, pooling_mode_mean_tokens=True)
    assert vector(pooling_mode="cls") == first != mean == vector(pooling_mode=["mean"])
    for other in (
        {"pooling_mode": "max"},
        {"pooling_mode": ["cls", "mean"]},
        {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
    ):
        with pytest.raises(ModelError, match="CLS or mean pooling"):
            vector(**other)


@once_for_both
def test_the_demo_starts_without_the_model(new_demo, tmp_path):
    offline = new_demo(AI_ASSISTANT_SEMANTIC_ENABLED="true", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    done = offline.run("demo", "--no-serve")
    assert "/sign-in/" in done.stdout
    assert "topic questions use words alone" in done.stderr
