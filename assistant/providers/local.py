"""Embeddings computed in this process, by CTranslate2. Only `prepare` uses the network."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock

from assistant.errors import ModelError, ModelMissing

# The better one first. Mirrors of the hub often carry only well-known models, such as the second.
DEFAULT_MODELS = (
    "ibm-granite/granite-embedding-107m-multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
NOT_INSTALLED = (
    "Local embeddings need ctranslate2, which is not installed, and has no build for some platforms. "
    "Set AI_ASSISTANT_EMBED_PROVIDER to ollama, mistral or openai."
)
NOT_PREPARED = "The embedding model is not on this machine yet. Run: askgrc rebuild_semantic_index"
MODEL_FILES = ("config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors")
MAX_TOKENS = 256
BATCH_SIZE = 8

_loading = threading.Lock()


def is_installed() -> bool:
    return all(find_spec(package) for package in ("ctranslate2", "safetensors", "tokenizers"))


class LocalModel:
    def __init__(self, name: str, home: Path) -> None:
        """`name` is a sentence-transformers model's, on the Hugging Face hub, or its folder."""
        self.name = name
        self.folder = home / "models" / hashlib.sha256(self.name.encode()).hexdigest()[:16]

    @property
    def is_prepared(self) -> bool:
        return self.folder.is_dir()

    def prepare(self) -> None:
        """Fetches the model, with a progress bar on a terminal, and keeps an 8-bit copy in the home."""
        if not is_installed():
            raise ModelMissing(NOT_INSTALLED)
        self.folder.parent.mkdir(exist_ok=True)
        with FileLock(self.folder.with_suffix(".lock")):
            if self.is_prepared:
                return
            from assistant.providers.local_conversion import convert

            source = self._fetch()
            with TemporaryDirectory(dir=self.folder.parent) as scratch:
                converted = Path(scratch, "model")
                convert(source, converted)
                converted.rename(self.folder)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if not self.is_prepared:
            raise ModelMissing(NOT_PREPARED)
        try:
            with _loading:
                encoder = _load(self.folder)
            return encoder.embed(texts)
        except (OSError, RuntimeError, ValueError) as error:
            raise ModelError(
                f"The embedding model failed ({type(error).__name__}). Delete {self.folder} to fetch it anew."
            ) from error

    def _fetch(self) -> Path:
        source = Path(self.name).expanduser()
        if source.is_dir():
            if missing := [file for file in MODEL_FILES if not (source / file).is_file()]:
                raise ModelMissing(f"The folder in AI_ASSISTANT_EMBED_MODEL lacks {', '.join(missing)}.")
            return source

        from huggingface_hub import hf_hub_download

        try:
            paths = [Path(hf_hub_download(self.name, file)) for file in MODEL_FILES]
        # The hub's client lets its own errors through, and those of two HTTP libraries.
        except Exception as error:
            raise ModelMissing(
                f"{self.name} is not a folder, and could not be downloaded from the Hugging Face hub "
                f"({type(error).__name__}). AI_ASSISTANT_EMBED_MODEL may name a folder that holds it."
            ) from error
        return paths[0].parent


def candidates(name: str, home: Path) -> list[LocalModel]:
    """The models that a setting allows, any that is already in the home first."""
    models = [LocalModel(each, home) for each in ([name] if name else DEFAULT_MODELS)]
    return sorted(models, key=lambda model: not model.is_prepared)


def first_to_be_had(models: list[LocalModel]) -> LocalModel:
    *preferred, last = models
    for model in preferred:
        with suppress(ModelMissing):
            model.prepare()
            return model
    last.prepare()
    return last


class _Encoder:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), None
        self.tokenizer = tokenizer.compile()
        # OpenMP threads spin while they wait, which is ruinous on cores that are shared.
        self.model = ctranslate2.Encoder(str(folder), inter_threads=2, intra_threads=1)
        self.first_token_only = json.loads((folder / "pooling.json").read_bytes())["pooling_mode_cls_token"]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        tokens = [self.tokenizer.encode(text).ids for text in texts]
        by_length = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
        vectors = {}
        for start in range(0, len(texts), BATCH_SIZE):
            batch = by_length[start : start + BATCH_SIZE]
            output = self.model.forward_batch([tokens[index] for index in batch])
            for index, states in zip(batch, np.asarray(output.last_hidden_state), strict=True):
                vectors[index] = states[: 1 if self.first_token_only else len(tokens[index])].mean(axis=0)
        return np.array([vectors[index] for index in range(len(texts))])


_load = lru_cache(maxsize=1)(_Encoder)
