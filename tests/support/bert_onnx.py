"""Writes a BERT model's published weights as ONNX, for a repository that is mirrored without that."""

import json
import shutil
import struct
from itertools import count
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper


def export(repository, folder):
    """With the weights in `model.onnx_data`, as large models have them."""
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_text())
    graph = _Graph(_weights(hf_hub_download(repository, "model.safetensors")), config)
    output = helper.make_tensor_value_info(graph.encoder(), TensorProto.FLOAT, None)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "length"])
    whole = helper.make_graph(graph.nodes, "bert", [ids], [output], graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    folder.mkdir(exist_ok=True)
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    shutil.copy(hf_hub_download(repository, "tokenizer.json"), folder)
    return folder


def _weights(file):
    content = Path(file).read_bytes()
    start = 8 + struct.unpack("<Q", content[:8])[0]
    return {
        name: np.frombuffer(
            content[start + about["data_offsets"][0] : start + about["data_offsets"][1]], np.float32
        ).reshape(about["shape"])
        for name, about in json.loads(content[8:start]).items()
        if about.get("dtype") == "F32"
    }


class _Graph:
    def __init__(self, weights, config):
        self.weights, self.config = weights, config
        self.nodes, self.constants, self._numbers = [], [], count()

    def op(self, kind, *inputs, **attributes):
        """An input is the name of a value, or an array."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"value{next(self._numbers)}"], **attributes))
        return self.nodes[-1].output[0]

    def encoder(self):
        words = self.op("Gather", self.weights["embeddings.word_embeddings.weight"], "input_ids")
        places = self.weights["embeddings.position_embeddings.weight"]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        used = self.op("Slice", places, np.array([0]), self.op("Shape", "input_ids", start=1))
        state = self._norm(words, used, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self.config["num_hidden_layers"])):
            attended = self._dense(self._attention(state, f"{layer}.attention.self"), f"{layer}.attention.output.dense")
            state = self._norm(state, attended, f"{layer}.attention.output")
            wide = self.op("Gelu", self._dense(state, f"{layer}.intermediate.dense"))
            state = self._norm(state, self._dense(wide, f"{layer}.output.dense"), f"{layer}.output")
        return state

    def _attention(self, state, name):
        heads = self.config["num_attention_heads"]

        def by_head(part, order):
            split = self.op("Reshape", self._dense(state, f"{name}.{part}"), np.array([1, 0, heads, -1]))
            return self.op("Transpose", split, perm=order)

        scores = self.op("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        scaled = self.op("Mul", scores, np.array((heads / self.config["hidden_size"]) ** 0.5, np.float32))
        mixed = self.op("MatMul", self.op("Softmax", scaled), by_head("value", [0, 2, 1, 3]))
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([1, 0, -1]))

    def _dense(self, state, name):
        return self.op("Add", self.op("MatMul", state, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

    def _norm(self, state, added, name):
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", self.op("Add", state, added), scale, shift, epsilon=1e-12)

    def _constant(self, array):
        self.constants.append(numpy_helper.from_array(array, f"constant{next(self._numbers)}"))
        return self.constants[-1].name
