import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from indices import encoder as encoders
from indices.encoder import DEFAULT_ENCODER, Encoder
from indices.errors import InputError
from indices.index import Index


@pytest.fixture
def copy(tmp_path):
    folder = tmp_path / "encoder"
    folder.mkdir()
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(encoders._locate(DEFAULT_ENCODER, [name]), folder)
    return folder


def offline(**environment):
    code = "from indices.encoder import Encoder; print(Encoder().dimension)"
    variables = os.environ | {"HF_HUB_OFFLINE": "1"} | environment
    return subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)


def test_vectors_are_unit_length_and_in_the_order_given():
    encoder = Encoder()
    texts = ["a large fishing boat", "tax", "", "word " * 500, *(f"harbour {n}" for n in range(150))]
    vectors = encoder.encode(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert all(vectors[n] @ encoder.vector(texts[n]) > 0.97 for n in (0, 1, 2, 3, 99))
    assert (vectors @ encoder.vector("trawler")).argmax() == 0
    assert encoder.encode([]).shape == (0, encoder.dimension)


def test_knows_whole_words_only():
    assert [Encoder().knows(word) for word in ("Harbour", "zvorlak", "🦩", "")] == [True, False, False, False]


def test_a_cached_encoder_needs_no_network():
    dimension = Encoder().dimension
    assert offline().stdout.strip() == str(dimension)


def test_a_failed_download_names_the_cause_and_the_remedy(tmp_path):
    message = offline(HF_HUB_CACHE=str(tmp_path)).stderr.splitlines()[-1]
    assert all(
        words in message for words in ("InputError", "could not be downloaded", "offline", "--encoder")
    )


def test_an_index_opens_with_a_copy_of_its_encoder_but_not_with_another(make_index, copy, tmp_path):
    index = make_index("Mira,met,Ivo,2020\n")
    reopened = Index.open(index.path, str(copy))
    assert reopened.encoder.name == DEFAULT_ENCODER
    assert np.array_equal(reopened.encoder.vector("Mira"), index.encoder.vector("Mira"))
    other = shutil.copytree(copy, tmp_path / "other")
    with (other / "model_quantized.onnx").open("ab") as weights:
        weights.write(b"\x32\x01x")  # Sets the model's doc string.
    with pytest.raises(InputError, match=f"{DEFAULT_ENCODER} and cannot be opened with .*other.*not those"):
        Index.open(index.path, str(other))


def test_an_unusable_folder_is_explained(copy):
    with pytest.raises(InputError, match="does not exist"):
        Encoder(str(copy / "gone")).vector("a")
    (copy / "model_quantized.onnx").write_bytes(b"cut")
    with pytest.raises(InputError, match="cannot be loaded"):
        Encoder(str(copy)).vector("a")
    (copy / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        Encoder(str(copy)).vector("a")


def test_the_runtime_is_told_not_to_report():
    code = "import os, indices.encoder; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    without = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=without, text=True) == "1\n"
