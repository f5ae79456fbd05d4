"""Turns text into unit vectors with a BERT-like ONNX model."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from tokenizers import Tokenizer

from memoryhub.core.cores import usable_cores
from memoryhub.search import passages
from memoryhub.search.calibration import CLEARLY_BETTER, PROBES, Calibration, Rows, calibrate, unit
from memoryhub.search.model_files import weights_beside
from memoryhub.search.packing import GRID, Vectors, snap
from memoryhub.search.passages import Tokens

Pooling = Literal["mean", "cls"]

QUERY_TOKENS = 128
_QUERY_CHARACTERS = 8 * QUERY_TOKENS
# About ten for each of the dialogues that one process serves at a time.
QUERIES_KEPT = 4096
_IN_THREE_SCRIPTS = ("The dog sleeps in the kitchen.", "Собака спит на кухне.", "狗在厨房里睡觉。")
_IN_NO_VOCABULARY = "\N{LINEAR B SYLLABLE B008 A}"


class Embedder:
    """One model, safe to share between threads."""

    def __init__(
        self,
        model_file: Path,
        tokenizer_file: Path,
        *,
        window: int = 256,
        pooling: Pooling | None = "mean",
        prefixes: tuple[str, str] = ("", ""),
        calibration: Calibration | None = None,
        one_thread: bool = False,
    ) -> None:
        """`prefixes` go before a query and before a text. Without `pooling` or `calibration`, it finds them out."""
        if pooling not in ("mean", "cls", None):
            raise ValueError(f"Pooling must be 'mean' or 'cls', not {pooling!r}.")
        self._only_thread = threading.Lock() if one_thread else None
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
        self._opening, self._closing = self._special_tokens()
        self._unknown = self._tokenize(_IN_NO_VOCABULARY)
        self._query_prefix, self._text_prefix = map(self._tokenize, prefixes)
        prefix_length = max(len(self._query_prefix), len(self._text_prefix))
        self._room = window - len(self._opening) - len(self._closing) - prefix_length
        if self._room < 1:
            raise ValueError(f"A window of {window} tokens leaves no room for text.")

        self._session = _open_session(model_file)
        self._input_types = {
            node.name: np.int32 if node.type == "tensor(int32)" else np.int64 for node in self._session.get_inputs()
        }
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "last_hidden_state" if "last_hidden_state" in outputs else outputs[0]

        self._pooling, self._calibration = (pooling, calibration) if calibration else self._calibrated(pooling)
        self.least_similarity = self._calibration.least_similarity

        files = [model_file, *(file for file in weights_beside(model_file) if file.is_file()), tokenizer_file]
        recipe = f"{' '.join(map(_digest, files))} {window} {self._pooling} {passages.RULE} {GRID}"
        if any(prefixes) or self._calibration.text_centre is not None:
            recipe += f" {prefixes} {self._calibration.text_centre is not None and PROBES}"
        self.identity: str = hashlib.sha256(recipe.encode()).hexdigest()[:16]
        self._kept_query = lru_cache(QUERIES_KEPT)(self._query_to_keep)

    @cached_property
    def dimension(self) -> int:
        return len(self.embed_query("a"))

    def embed_query(self, text: str) -> Vectors:
        """One vector. Of an over-long query, only the start and the end are read. The latest ones are kept."""
        if len(text) > 2 * _QUERY_CHARACTERS:
            text = f"{text[:_QUERY_CHARACTERS]} {text[-_QUERY_CHARACTERS:]}"
        return np.frombuffer(self._kept_query(text), np.float16).astype(np.float32)

    def is_one_short_passage(self, text: str) -> bool:
        """Whether `embed` and `embed_query` read the same tokens of it."""
        if len(text) > _QUERY_CHARACTERS:
            return False
        return passages.split_passages(text, self._tokenize, self._room) == [self._tokenize(text)]

    def embed(self, text: str) -> Vectors:
        """A vector for each passage of the text."""
        split = passages.split_passages(text, self._tokenize, self._room)
        return np.stack([self._run(self._text_prefix + tokens, self._calibration.text_centre) for tokens in split])

    def sentences_by_passage(self, text: str) -> list[range]:
        """Which of the text's sentences each vector of `embed` stands for."""
        return [passage.sentences for passage in passages.locate_passages(text, self._tokenize, self._room)]

    def embed_many(self, texts: Iterable[str], embed: "Callable[[Embedder, str], Vectors]" = embed) -> list[Vectors]:
        """On a thread per core. With `one_thread`, on the caller's, and callers take turns."""
        if self._only_thread:
            with self._only_thread:
                return [embed(self, text) for text in texts]
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(partial(embed, self), texts))

    @cached_property
    def reads_other_scripts(self) -> bool:
        """Whether it finds a sentence alike in English, Russian and Chinese."""
        english, *others = map(self.embed_query, _IN_THREE_SCRIPTS)
        return all(english @ other > self.least_similarity for other in others)

    def knows(self, word: str) -> bool:
        """Whether the word has a token of its own."""
        tokens = self._tokenize(word)
        return len(tokens) == 1 and tokens != self._unknown

    def _query_to_keep(self, text: str) -> bytes:
        """Half precision holds every point of the grid exactly."""
        tokens = self._tokenize(text)
        room = min(QUERY_TOKENS, self._room)
        if len(tokens) > room:
            tokens = tokens[: room // 2] + tokens[room // 2 - room :]
        return self._run(self._query_prefix + tokens, self._calibration.query_centre).astype(np.float16).tobytes()

    def _tokenize(self, text: str) -> Tokens:
        # A player who types "[SEP]" has typed ordinary text.
        return self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids

    def _special_tokens(self) -> tuple[Tokens, Tokens]:
        """What the tokenizer puts before and after a text, such as [CLS] and [SEP]."""
        bare = self._tokenize("a")
        framed = self._tokenizer.encode("a", padding=None, truncation=None).ids
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    def _calibrated(self, pooling: Pooling | None) -> tuple[Pooling, Calibration]:
        output = cache(lambda prefix, text: self._output_for([*prefix, *self._tokenize(text)[: self._room]]))

        def with_pooling(way: Pooling) -> Calibration:
            return calibrate(
                lambda text: _pooled(output(tuple(self._query_prefix), text), way),
                lambda text: _pooled(output(tuple(self._text_prefix), text), way),
            )

        if pooling is None:
            pooling = (
                "cls" if with_pooling("cls").separation > CLEARLY_BETTER * with_pooling("mean").separation else "mean"
            )
        return pooling, with_pooling(pooling)

    def _run(self, tokens: Tokens, centre: Rows | None) -> Vectors:
        vector = _pooled(self._output_for(tokens), self._pooling)
        if centre is not None:
            vector = unit(vector) - centre
        return snap(vector / (np.linalg.norm(vector) or 1.0))

    def _output_for(self, tokens: Tokens) -> Rows:
        # Never a batch: a quantized model scales by its whole input, so a vector would depend on its batch-mates.
        ids = np.array([self._opening + tokens + self._closing])
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {name: offered[name].astype(dtype) for name, dtype in self._input_types.items()}
        return np.asarray(self._session.run([self._output], inputs)[0][0], np.float64)


def _pooled(output: Rows, pooling: Pooling | None) -> Rows:
    if output.ndim == 1:  # The export has pooled already.
        return output
    return np.asarray(output[0] if pooling == "cls" else output.mean(axis=0))


def _open_session(model_file: Path) -> Any:
    # The variable is read when the library loads; the call below is too late for its first event.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for each length of text, and is no faster.
    options.enable_cpu_mem_arena = False  # It would keep what the longest text once needed.
    return onnxruntime.InferenceSession(str(model_file), options, providers=["CPUExecutionProvider"])


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
