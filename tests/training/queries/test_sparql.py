"""Real steps of UniQ-Gen's three stages, on a tiny T5 and a tiny cross-encoder."""

import json

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from agent.routes.sparql.extraction import Extractor
from agent.routes.sparql.uniq_gen import Trained
from agent.routes.sparql.vocabulary import Listed, Resource, Vocabulary
from indices.encoder import Encoder
from tests.training.queries.conftest import ANSWERS, LESSONS, write_lessons
from training.queries.sentinels import fresh_sentinels

WORDS = (
    "question: entities: relations: target: find resources in plays plays: mills mills: Who directed by "
    "Amber Harbour Harbour? Where does Ada Oake live? lives owns Mill Mill? owner"
)
MILLS = {
    "question": "Who owns Mill?",
    "sparql": "PREFIX ex: <http://example.org/> ASK { ?x ex:owner ex:Mill }",
}
CONFIG = """
ranker_model = {ranker}
[sparql]
learning_rate = 5e-3
max_steps = 100
logging_steps = 1
[ranker]
learning_rate = 1e-2
max_steps = 20
"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    names = [
        "<pad>",
        "</s>",
        "<unk>",
        *(f"<extra_id_{at}>" for at in range(10)),
        *dict.fromkeys(WORDS.split()),
    ]
    words = Tokenizer(models.WordLevel({name: at for at, name in enumerate(names)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.post_processor = processors.TemplateProcessing("$A </s>", "$A </s> $B", [("</s>", 1)])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )
    torch.manual_seed(0)
    sizes = {"d_model": 48, "d_kv": 12, "d_ff": 96, "num_layers": 1, "num_heads": 4, "dropout_rate": 0.0}
    t5 = transformers.T5Config(vocab_size=len(names), decoder_start_token_id=0, **sizes)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    bert = transformers.BertConfig(vocab_size=len(names), num_labels=1, **sizes)
    for name, network in [
        ("t5", transformers.T5ForConditionalGeneration(t5)),
        ("ranker", transformers.BertForSequenceClassification(bert)),
    ]:
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


@pytest.mark.parametrize("resources", ["--resources", "--no-resources"])
def test_one_model_learns_two_graphs_and_answers(train, cli, data, tiny, index, tmp_path, resources):
    mills = write_lessons(tmp_path / "mills.jsonl", [MILLS] * 8)
    flags = ("--data", f"mills={mills}", "--data", f"plays={data}", "--base-model", tiny / "t5", resources)
    config = CONFIG.format(ranker=json.dumps(str(tiny / "ranker")))
    figures = train("sparql", config, *flags).json
    assert figures["loss_at_last"] < figures["loss_at_first"] / 5
    assert list(Trained.read(tmp_path / "model").targets) == ["mills", "plays"]
    assert train("sparql", config, *flags).json == figures
    assert (
        cli("attach", index, tmp_path / "model").out
        == "Attached. The sparql route runs it, with no server.\n"
    )
    for lesson, answers in zip(LESSONS, ANSWERS, strict=True):
        answer = cli("ask", index, lesson["question"], "--route", "sparql", "--json").json
        assert (answer["route"], answer["answers"], answer["evidence_total"]) == ("sparql", answers, 1)
    assert cli("ask", index, "Who directed Hamlet?", "--route", "sparql", "--json").json["answers"] == []


def test_resources_are_mentioned_predicted_and_ranked():
    def catalog(*names):
        return Listed([Resource(name, name) for name in names], Encoder())

    relations = catalog("owner", "tenant", "height", "river", "builder", "colour")
    vocabulary = Vocabulary(catalog("Mill", "Old Mill", "Norhaven"), relations, catalog())
    extractor = Extractor(vocabulary, lambda pairs: [float(name == "tenant") for _, name in pairs])
    found = extractor.extract("Who owns the Old Mill?", "entities: Norhavn; Atlantis relations: rivers")
    assert [resource.id for resource in found["entity"]] == ["Norhaven", "Old Mill"]
    assert [resource.id for resource in found["relation"][:2]] == ["river", "tenant"]


def test_sentinels_that_were_equal_are_parted(tiny):
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny / "t5")
    weights = network.get_input_embeddings().weight
    weights.data[3:6] = weights.data[3].clone()
    words = weights.data[6:].clone()
    fresh_sentinels(
        network, transformers.AutoTokenizer.from_pretrained(tiny / "t5"), ["<extra_id_1>", "<extra_id_2>"]
    )
    assert torch.cosine_similarity(weights[4], weights[5], 0) < 0.6
    assert torch.equal(weights[6:], words)
