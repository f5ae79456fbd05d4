"""The server's own model, run in this process as a yardstick."""

from functools import cache, partial

from memoryhub.search import model_files
from memoryhub.search.embedder import Embedder
from memoryhub.search.spoken_lines import embed_memory


@cache
def files() -> model_files.ModelFiles:
    return model_files.locate(model_files.DEFAULT_MODEL)


@cache
def embedder() -> Embedder:
    return Embedder(files().onnx, files().tokenizer)


# A campaign is played several times over.
embed = cache(partial(embed_memory, in_bulk=True))
