"""The words that edits are made of."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path

import polars as pl

from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.words import FUNCTION_WORDS, lemma
from training.planner.corpus import domains
from training.verifier.edits import Material, read_lists

_MOST_GRAPHS = 2


def read_material(corpus: Path) -> Material:
    """A rare word is one that few graphs' questions use, and so is hardly filler."""
    names: set[str] = set()
    graphs: Counter[str] = Counter()
    for folder in domains(corpus):
        facts = pl.read_csv(folder / "facts.csv", infer_schema=False)
        names.update(re.findall(r"\b[A-Z][a-z]{2,}\b", " ".join(facts["subject"].unique())))
        questions = (folder / "questions.tsv").read_text(encoding="utf-8").splitlines()
        graphs.update(set(re.findall(r"\b[a-z]{4,}\b", " ".join(line.split("\t")[1] for line in questions))))
    name_words = sorted(word for name in names if lemma(word := name.lower()) not in known_lemmas())
    rare = (word for word, count in graphs.items() if count <= _MOST_GRAPHS and word not in FUNCTION_WORDS)
    plain = sorted(
        word for word in rare if word.title() not in names and not word.endswith(("s", "ly", "est"))
    )
    return Material(read_lists(corpus / "variants"), name_words, plain)
