"""Tunes the encoder of facts, exports it to ONNX, and embeds the facts again.

The loss is InfoNCE, over the three corrupted facts and the rest of the batch. It is not equation C10 of the
paper, which as printed grows with the cosine of a positive pair and so would push such pairs apart.
"""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import (
    SentenceTransformer,
    SentenceTransformerModelCardData,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

from indices.encoder import MAX_TOKENS
from indices.errors import InputError
from indices.index import Index
from training import runs
from training.reader.pairs import contrast_rows
from training.reader.traces import Trace
from training.recipe import Recipe

_INPUTS = ("input_ids", "attention_mask")
_SAMPLE = "Ada Voss visited Norhaven in April 2005"


def tune(index: Index, traces: Sequence[Trace], base: str, recipe: Recipe, folder: Path) -> runs.Figures:
    """Leaves the tuned encoder, with both its torch and its ONNX weights, in `folder/encoder`."""
    if not (rows := contrast_rows(index, traces, recipe.seed)):
        raise InputError(
            "No question was answered rightly, so there is nothing to learn from. Check that the questions "
            "belong to this graph, and that it spells their answers alike."
        )
    arguments = runs.arguments(
        SentenceTransformerTrainingArguments,
        recipe,
        folder,
        {"activation_checkpointing": False} | recipe.retriever,
    )
    try:
        card = SentenceTransformerModelCardData(generate_widget_examples=False, local_files_only=True)
        model = SentenceTransformer(base, device=str(arguments.device), model_card_data=card)
    except (OSError, ValueError) as error:
        raise InputError(f"The encoder {base} cannot be loaded: {error}") from None
    model.max_seq_length = MAX_TOKENS
    _check_pooling(model, base)
    trainer = SentenceTransformerTrainer(
        model, arguments, Dataset.from_list(rows), loss=MultipleNegativesRankingLoss(model)
    )
    figures = runs.train(trainer, folder, "loss")
    with runs.leading(recipe) as leads:
        if leads and not (folder / "encoder").exists():
            export(model, folder / "draft")
            (folder / "draft").rename(folder / "encoder")
    return {"pairs": len(rows)} | figures


class _States(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        return self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def _check_pooling(model: SentenceTransformer, name: str) -> None:
    """`Encoder` takes the mean of the token states, and nothing else."""
    tokens = model.tokenizer([_SAMPLE], return_tensors="pt").to(model.device)
    with torch.no_grad():
        mean = _States(model.transformers_model).eval()(*(tokens[name] for name in _INPUTS)).mean(dim=1)
    own = model.encode([_SAMPLE], convert_to_tensor=True)
    if own.shape != mean.shape or torch.cosine_similarity(own, mean).item() < 0.999:
        raise InputError(f"The encoder {name} does not pool by the mean, so it cannot be used.")


def export(model: SentenceTransformer, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    model.cpu().eval().save(str(folder), create_model_card=False)
    tokens = model.tokenizer([_SAMPLE, "Ada"], padding=True, return_tensors="pt")
    full = folder / "model.onnx"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _States(model.transformers_model).eval(),
            tuple(tokens[name] for name in _INPUTS),
            full,
            input_names=list(_INPUTS),
            output_names=["states"],
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in (*_INPUTS, "states")},
            dynamo=False,
        )
    # Seven bits, because 8-bit products overflow on x86 processors without VNNI.
    quantize_dynamic(
        full,
        folder / "model_quantized.onnx",
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
    )
    full.unlink()
