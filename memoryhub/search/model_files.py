"""Finds the embedding model on disk, or downloads it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# In order of preference: the quantized one is four times faster, and recalls as well.
ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
WINDOW_FILE = "sentence_bert_config.json"
POOLING_FILE = "1_Pooling/config.json"
DEFAULT_WINDOW = 256

HOW_TO_SUPPLY = (
    "Run `memoryhub fetch_model` with access to huggingface.co, "
    f"or set MEMORYHUB_EMBEDDER to a folder that holds model.onnx and {TOKENIZER_FILE}."
)


class ModelUnavailable(Exception):
    pass


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    onnx: Path

    @property
    def tokenizer(self) -> Path:
        return self.folder / TOKENIZER_FILE

    @property
    def window(self) -> int:
        return min(DEFAULT_WINDOW, self._config(WINDOW_FILE).get("max_seq_length", DEFAULT_WINDOW))

    @property
    def pools_by_cls(self) -> bool:
        return bool(self._config(POOLING_FILE).get("pooling_mode_cls_token"))

    def _config(self, name: str) -> dict[str, int]:
        file = self.folder / name
        config: dict[str, int] = json.loads(file.read_bytes()) if file.is_file() else {}
        return config


def locate(source: str) -> ModelFiles:
    """`source` is a folder, or a Hugging Face repository that has been downloaded. Never uses the network."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        folder = _cached_folder(source)
    onnx = next((folder / name for name in ONNX_FILES if (folder / name).is_file()), None)
    if onnx is None or not (folder / TOKENIZER_FILE).is_file():
        raise ModelUnavailable(f"{source} lacks {TOKENIZER_FILE if onnx else 'an ONNX model'}.")
    return ModelFiles(folder, onnx)


def download(source: str) -> None:
    """Fetches a repository's model into the Hugging Face cache, with a progress bar."""
    if Path(source).expanduser().is_dir():
        return
    try:
        _check_reachable(source)
        if not any(_fetch_if_there(source, name) for name in ONNX_FILES):
            raise ModelUnavailable(f"it has none of {', '.join(ONNX_FILES)}")
        # The tokenizer comes last: `locate` takes its presence for a finished download.
        for name in (WINDOW_FILE, POOLING_FILE, TOKENIZER_FILE):
            _fetch_if_there(source, name)
    except Exception as error:  # The hub client raises its own errors, its HTTP library's and the system's.
        reason = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise ModelUnavailable(f"{source} is not a folder, and could not be downloaded: {reason}.") from error


def _check_reachable(repository: str) -> None:
    """Without a network, a download would retry for half a minute, and at every start."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    with suppress(HfHubHTTPError):
        get_hf_file_metadata(hf_hub_url(repository, TOKENIZER_FILE))


def _fetch_if_there(repository: str, name: str) -> bool:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

    try:
        hf_hub_download(repository, name)
    except RemoteEntryNotFoundError:
        return False
    except LocalEntryNotFoundError as error:
        # A mirror says only 404, without the hub's own header for a missing file.
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) == HTTPStatus.NOT_FOUND:
            return False
        raise
    return True


def _cached_folder(repository: str) -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer: Any = try_to_load_from_cache(repository, TOKENIZER_FILE)
    except ValueError:
        raise ModelUnavailable(f"{repository} is neither a folder nor a Hugging Face repository.") from None
    if not isinstance(tokenizer, str):
        raise ModelUnavailable(f"{repository} is not a folder, and has not been downloaded.")
    return Path(tokenizer).parent
