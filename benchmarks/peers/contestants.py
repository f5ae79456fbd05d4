"""mem0 and plain Chroma, each in process. Runs in the peers' own environment, taking a JSON order a line.

Usage: contestants.py MODEL.onnx TOKENIZER.json FOLDER
"""

import json
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

MODEL, TOKENIZER, FOLDER = map(Path, sys.argv[1:])
os.environ.update(MEM0_TELEMETRY="False", ANONYMIZED_TELEMETRY="False", HF_HUB_OFFLINE="1", MEM0_DIR=str(FOLDER))

import chromadb  # noqa: E402
import numpy as np  # noqa: E402
import onnxruntime  # noqa: E402
from fastembed import SparseTextEmbedding  # noqa: E402
from mem0 import Memory  # noqa: E402
from tokenizers import Tokenizer  # noqa: E402


class SameEmbedder:
    """MemoryHub's model file, run as MemoryHub runs it: one text at a time, on one thread."""

    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(MODEL), options)
        self._tokenizer = cast(Any, Tokenizer).from_file(str(TOKENIZER))  # an older version than MemoryHub's
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)

    def embed(self, text: str, _purpose: str = "") -> Any:
        ids = np.array([self._tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()


EMBEDDER = SameEmbedder()


class Mem0:
    def __init__(self) -> None:
        # Its LLM and embedder clients are built and never called: `infer` is off, and the embedder is replaced.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"provider": "qdrant", "config": {"path": str(FOLDER / "qdrant"), "embedding_model_dims": 384}}
        self._memory = Memory.from_config({"llm": unused, "embedder": unused, "vector_store": store})
        self._memory.embedding_model = EMBEDDER
        # Its keyword search would download a list of stop words; it is given MemoryHub's, from the folder.
        self._memory.vector_store._bm25_encoder = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(FOLDER))

    def add(self, game: str, ids: Sequence[str], texts: Sequence[str]) -> None:
        for memory_id, text in zip(ids, texts, strict=True):
            self._memory.add(text, user_id=game, infer=False, metadata={"source": memory_id})

    def search(self, game: str, query: str) -> list[str]:
        found = self._memory.search(query, top_k=10, threshold=0, filters={"user_id": game})
        return [hit["metadata"]["source"] for hit in found["results"]]


class Chroma:
    """`shared` keeps all games in one collection, and filters; otherwise each game has a collection."""

    def __init__(self, *, shared: bool) -> None:
        self._client = chromadb.PersistentClient(FOLDER / "chroma")
        self._shared = shared
        self._collections: dict[str, Any] = {}

    def add(self, game: str, ids: Sequence[str], texts: Sequence[str]) -> None:
        name = "all-games" if self._shared else game
        self._collections[game] = self._client.get_or_create_collection(name, embedding_function=None)
        vectors = [VECTORS.get(text) or VECTORS.setdefault(text, EMBEDDER.embed(text)) for text in texts]
        self._collections[game].add(
            [f"{game}/{each}" for each in ids], vectors, [{"game": game}] * len(ids), list(texts)
        )

    def search(self, game: str, query: str) -> list[str]:
        where = {"game": game} if self._shared else None
        found = self._collections[game].query([EMBEDDER.embed(query)], n_results=10, where=where)
        return [each.partition("/")[2] for each in found["ids"][0]]


VECTORS: dict[str, Any] = {}

if __name__ == "__main__":
    contestants = {"mem0": Mem0(), "chroma": Chroma(shared=True), "chroma apart": Chroma(shared=False)}
    for order in sys.stdin:
        name, action, *arguments = json.loads(order)
        started = time.perf_counter()
        result = getattr(contestants[name], action)(*arguments)
        print(json.dumps([1000 * (time.perf_counter() - started), result]), flush=True)
    os._exit(0)  # Qdrant's client raises in its finaliser.
