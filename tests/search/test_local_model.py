"""The real model, from the hub or its cache."""

import json

import pytest
from django.conf import settings
from django.core.management import CommandError

from assistant.errors import ModelMissing
from assistant.policy.models import AuditEntry
from assistant.providers import local
from tests.support.register import ROOT, run_command
from tests.support.semantic import numbers

pytestmark = pytest.mark.skipif(not local.is_installed(), reason="ctranslate2 is not installed")


@pytest.fixture(autouse=True)
def enabled(builtin, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_SEMANTIC_ENABLED", "true")


def test_the_demo_is_searched_across_languages_with_nothing_sent(ask):
    try:
        local.LocalModel(local.DEFAULT_MODELS[0], settings.HOME).prepare()
    except ModelMissing as error:
        pytest.skip(error.detail)
    run_command("rebuild_semantic_index")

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


def test_the_demo_starts_without_the_model(new_demo, tmp_path):
    offline = new_demo(AI_ASSISTANT_SEMANTIC_ENABLED="true", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    done = offline.run("demo", "--no-serve")
    assert "/sign-in/" in done.stdout
    assert "topic questions use words alone" in done.stderr
