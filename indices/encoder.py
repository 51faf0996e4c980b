"""Sentence vectors from an ONNX model, with no torch."""

from __future__ import annotations

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indices.errors import InputError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
# Stored vectors and shipped weights fit these exact files.
_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")
MAX_TOKENS = 128
_TOKENS_PER_BATCH = 512

Vectors = NDArray[np.float32]


def _in_folder(folder: Path, names: Sequence[str]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"The encoder folder {folder} has no {' or '.join(names)}.")


def _from_hub(model: str, names: Sequence[str]) -> Path:
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    revision = _REVISIONS.get(model)
    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
                return Path(cached)
        for name in names:
            try:
                return Path(hf_hub_download(model, name, revision=revision))
            except errors.RemoteEntryNotFoundError:
                continue
        cause = f"it has no {names[0]}"
    # The hub client raises its HTTP library's errors as well as its own.
    except Exception as error:
        cause = str(error.__cause__ or error).strip().split("\n")[0].rstrip(".")
    raise InputError(
        f"The encoder {model} is not cached and could not be downloaded: {cause}. Check its name and the "
        f"network, or give --encoder a folder that holds {_TOKENIZER} and {_WEIGHTS[0]}."
    )


def _locate(model: str, names: Sequence[str]) -> Path:
    if Path(model).is_dir():
        return _in_folder(Path(model), names)
    if Path(model).is_absolute() or model.startswith((".", "~")):
        raise InputError(f"The encoder folder {model} does not exist. Give its present place with --encoder.")
    return _from_hub(model, names)


class _Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self.session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.tokenizer = Tokenizer.from_file(str(tokenizer))
            self.tokenizer.no_padding()
            self.tokenizer.enable_truncation(MAX_TOKENS)
        # The errors of ONNX Runtime share no base class but this one.
        except Exception as error:
            raise InputError(
                f"The encoder in {tokenizer.parent} cannot be loaded: {error}. Delete it and fetch it again."
            ) from error
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        self.inputs = [entry.name for entry in self.session.get_inputs()]
        self.dimension = int(self.run([self.tokenizer.encode("").ids]).shape[1])

    def states(self, tokens: Sequence[Sequence[int]]) -> Vectors:
        """(texts, tokens, d), for texts with equally many tokens."""
        ids = np.array(tokens, np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self.session.run(None, {name: feed[name] for name in self.inputs})[0])

    def run(self, tokens: Sequence[Sequence[int]]) -> Vectors:
        """Their unit vectors."""
        means = self.states(tokens).mean(axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)


@cache
def _load(weights: Path, tokenizer: Path) -> _Model:
    return _Model(weights, tokenizer)


class Encoder:
    """A mean-pooled sentence encoder, from the Hugging Face hub or a folder, loaded on first use.

    `built_with` is the name and fingerprint that an index recorded. Any copy of that model will do.
    """

    def __init__(self, model: str = DEFAULT_ENCODER, built_with: tuple[str, str] | None = None) -> None:
        self.source = str(Path(model).resolve()) if Path(model).is_dir() else model
        self.name = built_with[0] if built_with else self.source
        self._fingerprint = built_with[1] if built_with else None
        self._lock = threading.Lock()
        self._loaded: _Model | None = None
        self._vector = lru_cache(maxsize=16_384)(self._encode_alone)

    @property
    def _model(self) -> _Model:
        with self._lock:
            if self._loaded is None:
                model = _load(_locate(self.source, _WEIGHTS), _locate(self.source, [_TOKENIZER]))
                if self._fingerprint not in (None, model.fingerprint):
                    raise InputError(f"The weights of {self.source} are not those that built the index.")
                self._loaded = model
            return self._loaded

    @property
    def dimension(self) -> int:
        return self._model.dimension

    @property
    def fingerprint(self) -> str:
        """A digest of the weights, which is the same wherever they lie."""
        return self._model.fingerprint

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, (n, d). Texts of one length are batched, and batches are spread over the cores."""
        model = self._model
        tokens = [model.tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        batches = [
            positions[first : first + _TOKENS_PER_BATCH // length]
            for length, positions in by_length.items()
            for first in range(0, len(positions), _TOKENS_PER_BATCH // length)
        ]
        vectors = np.empty((len(texts), model.dimension), np.float32)

        def fill(batch: list[int]) -> None:
            vectors[batch] = model.run([tokens[position] for position in batch])

        if sum(map(len, tokens)) <= _TOKENS_PER_BATCH:
            for batch in batches:
                fill(batch)
        else:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(fill, batches))
        return vectors

    def vector(self, text: str) -> Vectors:
        """One text's vector, read-only. A quantized model's output varies a little with its batch mates."""
        return self._vector(text)

    def _encode_alone(self, text: str) -> Vectors:
        vector: Vectors = self.encode([text])[0]
        vector.flags.writeable = False
        return vector

    def states(self, text: str) -> tuple[Vectors, list[tuple[int, int]]]:
        """The vector of each token, (tokens, d), and the characters that it covers."""
        tokens = self._model.tokenizer.encode(text)
        return self._model.states([tokens.ids])[0], tokens.offsets

    def knows(self, word: str) -> bool:
        """Whether the word is a single token of the vocabulary."""
        tokenizer = self._model.tokenizer
        ids = tokenizer.encode(word, add_special_tokens=False).ids
        return len(ids) == 1 and tokenizer.id_to_token(ids[0]) not in _UNKNOWN_TOKENS
