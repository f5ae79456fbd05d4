from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from memoryhub.search.embedder import Embedder

MODEL = "Xenova/all-MiniLM-L6-v2"


def _model_file(name: str) -> Path:
    try:
        return Path(hf_hub_download(MODEL, name, local_files_only=True))
    except OSError:
        return Path(hf_hub_download(MODEL, name))


@pytest.fixture(scope="session")
def model_files() -> tuple[Path, Path]:
    try:
        return _model_file("onnx/model_quantized.onnx"), _model_file("tokenizer.json")
    except OSError as error:
        pytest.skip(f"{MODEL} is not in the cache and cannot be downloaded: {error}")


@pytest.fixture(scope="session")
def minilm(model_files: tuple[Path, Path]) -> Embedder:
    return Embedder(*model_files)
