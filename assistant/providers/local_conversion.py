"""A BERT or XLM-RoBERTa checkpoint as a CTranslate2 model. That library's own converter needs PyTorch."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors import SafetensorError, deserialize

from assistant.errors import ModelError

# XLM-RoBERTa counts positions from after its padding token.
FIRST_POSITION = {"bert": 0, "xlm-roberta": 2}
POOLINGS = ("cls", "mean")
UNSUPPORTED = (
    "AI_ASSISTANT_EMBED_MODEL must be a whole sentence-transformers model of the BERT or XLM-RoBERTa "
    "family, with CLS or mean pooling."
)


def convert(source: Path, target: Path) -> None:
    try:
        config = json.loads((source / "config.json").read_bytes())
        [pooling] = _pooling_modes(json.loads((source / "1_Pooling/config.json").read_bytes()))
        if config["hidden_act"] != "gelu" or pooling not in POOLINGS:
            raise ModelError(UNSUPPORTED)
        model = _specification(config, dict(deserialize((source / "model.safetensors").read_bytes())))
        model.validate()
    except (KeyError, ValueError, SafetensorError) as error:
        raise ModelError(UNSUPPORTED) from error
    model.optimize(quantization="int8")
    target.mkdir()
    model.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    (target / "pooling.json").write_text(json.dumps({"pooling_mode_cls_token": pooling == "cls"}))


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    """sentence-transformers names them in one key since 5.4, and had a boolean for each before."""
    if named := config.get("pooling_mode"):
        return named if isinstance(named, list) else [named]
    chosen = (key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on)
    return [re.sub("^pooling_mode_|_tokens?$", "", key) for key in chosen]


def _specification(config: dict[str, Any], tensors: dict[str, Any]) -> Any:
    def weights(*names: str) -> np.ndarray:
        arrays = [_as_float32(tensors.pop(name)) for name in names]
        return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]

    def linear(spec: Any, *names: str) -> None:
        spec.weight = weights(*(f"{name}.weight" for name in names))
        spec.bias = weights(*(f"{name}.bias" for name in names))

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights(f"{name}.LayerNorm.weight"), weights(f"{name}.LayerNorm.bias")

    first_position = FIRST_POSITION[config["model_type"]]
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights("embeddings.word_embeddings.weight")
    # Every token of a lone text has type 0, so its embedding is folded into the positions'.
    encoder.position_encodings.encodings = (
        weights("embeddings.position_embeddings.weight")[first_position:]
        + weights("embeddings.token_type_embeddings.weight")[0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{index}", layer.self_attention
        linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    model = specs.TransformerEncoderModelSpec(encoder)
    # The encoder is given ids, so the vocabulary only has to be of the right size.
    model.register_vocabulary([str(index) for index in range(model.get_vocabulary_size())])
    model.config.unk_token = "0"
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    return model


def _as_float32(tensor: dict[str, Any]) -> np.ndarray:
    if tensor["dtype"] == "BF16":  # the upper half of a float32, and unknown to numpy
        values = np.left_shift(np.frombuffer(tensor["data"], "<u2"), 16, dtype="<u4").view("<f4")
    else:
        values = np.frombuffer(tensor["data"], {"F16": "<f2", "F32": "<f4"}[tensor["dtype"]])
    return values.astype(np.float32, copy=False).reshape(tensor["shape"])
