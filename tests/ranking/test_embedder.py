import numpy as np
import pytest

from memoryhub.search.calibration import Calibration
from memoryhub.search.embedder import Embedder
from memoryhub.search.packing import pack, unpack
from memoryhub.search.passages import PASSAGE_TOKENS, split_passages
from tests.ranking.village import CHRONICLE, NOTES


def test_a_text_gets_the_same_unit_vectors_alone_and_among_others(minilm):
    alone = [minilm.embed(note) for note in NOTES]
    assert all(map(np.array_equal, alone, minilm.embed_many(NOTES)))
    assert np.allclose(np.linalg.norm(np.concatenate(alone), axis=1), 1, atol=0.002)


@pytest.mark.parametrize("text", ["", " ", "[SEP]", "\x00", "🐉" * 8000, "a" * 800, "東" * 700])
def test_odd_texts_are_embedded(minilm, text):
    assert minilm.embed_query(text).shape == (384,)
    assert np.isfinite(minilm.embed(text)).all()


def test_only_the_ends_of_an_over_long_query_are_read(minilm):
    edge = CHRONICLE * 2
    assert np.array_equal(minilm.embed_query(edge + " wolves " * 9000 + edge), minilm.embed_query(f"{edge} {edge}"))


def test_the_identity_changes_with_whatever_changes_the_vectors(minilm, model_files):
    assert Embedder(*model_files).identity == minilm.identity
    others = {Embedder(*model_files, window=32).identity, Embedder(*model_files, pooling="cls").identity}
    assert len(others - {minilm.identity}) == 2


@pytest.mark.parametrize("room", [10, 254])
@pytest.mark.parametrize("joint", [" ", ". ", "\n"])
def test_passages_fit_the_window_and_leave_nothing_out(room, joint):
    text = joint.join(map(str, range(500)))
    passages = split_passages(text, lambda part: [int(word.rstrip(".")) for word in part.split()], room)
    assert max(map(len, passages)) <= min(room, PASSAGE_TOKENS)
    assert {token for passage in passages for token in passage} == set(range(500))


def test_packing_loses_nothing(minilm):
    vectors = minilm.embed(CHRONICLE * 3)
    assert len(vectors) > 1
    assert unpack(pack(vectors)).tobytes() == vectors.tobytes()


@pytest.mark.parametrize("data", [b"", b"not vectors", pack(np.eye(3, dtype=np.float32))[:-2]])
def test_other_bytes_are_not_unpacked(data):
    with pytest.raises(ValueError, match="not packed vectors"):
        unpack(data)


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def message(*fields):
    """A protobuf message from (field number, int or bytes) pairs."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def lookup_model(table):
    """An ONNX model with int32 `input_ids` as its only input, which looks each token up in the table."""
    float32, int32 = 1, 6

    def tensor(name, element_type):
        return message((1, name), (2, message((1, message((1, element_type))))))

    graph = message(
        (1, message((1, b"table"), (1, b"input_ids"), (2, b"tokens"), (4, b"Gather"))),
        (2, b"lookup"),
        (5, message(*((1, size) for size in table.shape), (2, float32), (8, b"table"), (9, table.tobytes()))),
        (11, tensor(b"input_ids", int32)),
        (12, tensor(b"tokens", float32)),
    )
    return message((1, 8), (7, graph), (8, message((2, 13))))


def test_a_model_with_other_inputs_and_another_dimension_runs(model_files, tmp_path):
    table = np.random.default_rng(0).normal(size=(30_522, 6)).astype("<f4")
    (tmp_path / "model.onnx").write_bytes(lookup_model(table))
    with pytest.raises(ValueError, match="every text the same vector"):
        Embedder(tmp_path / "model.onnx", model_files[1], pooling="cls")
    embedder = Embedder(tmp_path / "model.onnx", model_files[1], pooling="cls", calibration=Calibration(0.3, 0))
    cls_vector = table[101]
    assert np.allclose(embedder.embed("a key"), [cls_vector / np.linalg.norm(cls_vector)], atol=0.001)
