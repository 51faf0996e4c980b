"""The trained networks, run in this process. Importing this needs the `train` extra."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoTokenizer

from agent.llm.pretrained import loaded
from agent.llm.quoting import Message

MAX_TOKENS = 256
_SEQUENCES_AT_ONCE = 48


class _Network:
    """One thread at a time runs it: a fast tokenizer cannot be shared."""

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network = network.eval()
        self.tokenizer = tokenizer
        self._lock = threading.Lock()

    @staticmethod
    def _options(dtype: str | None) -> dict[str, Any]:
        gpu = torch.cuda.is_available()
        return {"device_map": "cuda" if gpu else "cpu", "dtype": dtype or ("bfloat16" if gpu else "float32")}

    def _generate(
        self, texts: Sequence[str], beams: int, check_stop: Callable[[], None], most: int, **tokenizing: Any
    ) -> list[list[str]]:
        """The beams of each text, best first. Texts of like length are batched together."""

        def stopping(tokens: torch.Tensor, scores: Any, **others: Any) -> torch.Tensor:
            check_stop()
            return torch.zeros(len(tokens), dtype=torch.bool, device=tokens.device)

        found: list[list[str]] = [[] for _ in texts]
        order, size = sorted(range(len(texts)), key=lambda at: len(texts[at])), _SEQUENCES_AT_ONCE // beams
        ends = {self.tokenizer.pad_token_id, self.tokenizer.eos_token_id}
        for chosen in (order[first : first + size] for first in range(0, len(order), size)):
            with self._lock, torch.inference_mode():
                batch = self.tokenizer(
                    [texts[at] for at in chosen], padding=True, return_tensors="pt", **tokenizing
                )
                tokens = self.network.generate(
                    **batch.to(self.network.device),
                    max_new_tokens=most,
                    do_sample=False,
                    num_beams=beams,
                    num_return_sequences=beams,
                    pad_token_id=self.tokenizer.pad_token_id,
                    stopping_criteria=transformers.StoppingCriteriaList([stopping]),
                    **({"early_stopping": True} if beams > 1 else {}),
                )
                prompt = 0 if self.network.config.is_encoder_decoder else batch["input_ids"].shape[1]
                for number, row in enumerate(tokens[:, prompt:].tolist()):
                    written = [token for token in row if token not in ends]
                    text = self.tokenizer.decode(written, clean_up_tokenization_spaces=False)
                    found[chosen[number // beams]].append(text.replace("<unk>", "").strip())
        return found


class Generator(_Network):
    """UniQ-Gen's T5."""

    @classmethod
    def open(cls, folder: Path, dtype: str | None = None) -> Generator:
        network = loaded(transformers.AutoModelForSeq2SeqLM, folder, **cls._options(dtype))
        return cls(network, loaded(AutoTokenizer, folder))

    def write(
        self,
        texts: Sequence[str],
        beams: int = 1,
        check_stop: Callable[[], None] = lambda: None,
        most: int = MAX_TOKENS,
    ) -> list[list[str]]:
        return self._generate(texts, beams, check_stop, most, truncation=True, max_length=2 * MAX_TOKENS)


class Ranker(_Network):
    """UniQ-Gen's cross-encoder (equation 1)."""

    @classmethod
    def open(cls, folder: Path, dtype: str | None = None) -> Ranker:
        network = loaded(transformers.AutoModelForSequenceClassification, folder, **cls._options(dtype))
        return cls(network, loaded(AutoTokenizer, folder))

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        with self._lock, torch.inference_mode():
            batch = self.tokenizer(
                *map(list, zip(*pairs, strict=True)),
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_tensors="pt",
            )
            scores: list[float] = self.network(**batch.to(self.network.device)).logits[:, 0].float().tolist()
        return scores


class FormWriter(_Network):
    """LLM4QA's tuned language model: an adapter on its base, or whole if layers were frozen instead."""

    @classmethod
    def open(cls, folder: Path, dtype: str | None = None) -> FormWriter:
        from peft import PeftConfig, PeftModel

        adapted = (folder / "adapter_config.json").is_file()
        config = PeftConfig.from_pretrained(str(folder)) if adapted else None
        base = config.base_model_name_or_path if config else folder
        network = loaded(transformers.AutoModelForCausalLM, base, **cls._options(dtype))
        if config:
            network = PeftModel.from_pretrained(network, str(folder))
            network = network if config.is_prompt_learning else network.merge_and_unload()
        return cls(network, loaded(AutoTokenizer, folder))

    def write(
        self, prompts: Sequence[list[Message]], beams: int, check_stop: Callable[[], None] = lambda: None
    ) -> list[list[str]]:
        texts = self.tokenizer.apply_chat_template(list(prompts), add_generation_prompt=True, tokenize=False)
        return self._generate(
            texts, beams, check_stop, MAX_TOKENS, padding_side="left", add_special_tokens=False
        )
