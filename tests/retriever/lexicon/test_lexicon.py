import numpy as np
import pytest

from indices.encoder import DEFAULT_ENCODER, Encoder
from retriever.lexicon.concepts import Phrase, concepts, kinds
from retriever.lexicon.vectors import LexiconVectors
from retriever.lexicon.words import lemma, root, synonyms


def test_inflections_share_a_lemma_but_the_doer_only_a_root():
    assert lemma("wrote") == lemma("writes") == lemma("writing") != lemma("writer")
    assert root("won") == root("winners")


def test_synonyms_go_both_ways():
    assert root("request") in synonyms(root("ask"))
    assert root("ask") in synonyms(root("request"))


@pytest.mark.parametrize(
    ("text", "form", "side"), [("own", "verb", 0), ("be owned by", "verb", 1), ("be married to", "state", 0)]
)
def test_a_passive_phrase_is_kept_as_its_verb_turned_round(text, form, side):
    phrase = Phrase.read(text, "verb", 0)
    assert (phrase.form, phrase.side) == (form, side)


def test_concepts_are_distinct_and_name_only_known_kinds():
    known = {kind.name for kind in kinds()} | {f"*{kind.parent}" for kind in kinds()}
    assert len({concept.name for concept in concepts()}) == len(concepts())
    assert {len(concept.ends) for concept in concepts()} == {2}
    assert {name for concept in concepts() for end in concept.ends for name in end} <= known


def test_the_shipped_vectors_are_those_of_the_present_lexicon():
    encoder = Encoder(DEFAULT_ENCODER)
    shipped, fresh = LexiconVectors.of(encoder), LexiconVectors.compute(encoder)
    assert np.sum(shipped.concepts * fresh.concepts, axis=1).min() > 0.98
    assert np.sum(shipped.kinds * fresh.kinds, axis=1).min() > 0.98
