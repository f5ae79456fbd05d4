"""What goes into the bundle. PyInstaller follows imports, and is told here of what Django loads by name."""

import re
from collections.abc import Iterable
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

from memoryhub.core.program import DISTRIBUTION
from memoryhub.search.reading import languages

NAME = "memoryhub-local"
ROOT = Path(__file__).resolve().parents[1]
SOURCE_FOLDERS = [ROOT, ROOT / "clients/python"]
OWN_PACKAGES = ("memoryhub", "gamemem", "npc", "feedback")
LOADED_BY_NAME = ("django", "rest_framework", "drf_spectacular", "corsheaders", "uvicorn")

_OF_A_SERVER = """
    memoryhub.asgi memoryhub.celery memoryhub.cli memoryhub.core.jobs.broker memoryhub.core.jobs.folder_broker
    memoryhub.core.jobs.worker memoryhub.dashboard.pages memoryhub.dashboard.routes memoryhub.dashboard.site
    memoryhub.integrations.mcp_tools memoryhub.server.celery_worker memoryhub.server.embedded_chroma
    memoryhub.server.preparing memoryhub.server.serve
    axes celery chromadb chromadb_rust_bindings drf_spectacular_sidecar granian huggingface_hub kombu mcp psycopg redis
    rich unfold whitenoise
"""
# Libraries import these if they are there, and a build must not depend on what else is installed.
_OPTIONAL = """
    _pytest _tkinter a2wsgi aiodns argon2 bcrypt brotli charset_normalizer coverage cryptography curses
    django.contrib.gis django.contrib.postgres django.db.backends.mysql django.db.backends.oracle
    django.db.backends.postgresql docutils dotenv flatbuffers fsspec google gunicorn h2 httptools hypothesis
    importlib_resources IPython isort jinja2 jsonschema markdown markdown_it matplotlib mypy numpy.f2py onnx
    onnxruntime.quantization onnxruntime.tools onnxruntime.transformers PIL.AvifImagePlugin PIL.ImageCms PIL.ImageFont
    PIL.ImageQt PIL.ImageTk PIL.WebPImagePlugin pkg_resources pydantic pydantic_core pydoc_data pygments pytest pytz
    readline requests scipy setuptools socksio sympy tkinter trio urllib3 uvloop watchfiles websockets wsproto zstandard
"""
LEFT_OUT = f"{_OF_A_SERVER} {_OPTIONAL}".split()

_NOT_NEEDED = re.compile(
    # ONNX Runtime's library for C, a second copy of what its Python module holds.
    r"(^|/)(lib)?onnxruntime(\.so\.[\d.]+|\.[\d.]+dylib|\.dll)$"
    # Every Linux has these, and an older copy would hide the player's own.
    r"|^lib(stdc\+\+|gcc_s)\.so"
    r"|^(django|rest_framework|drf_spectacular)/(.*/)?(locale|static|templates)/"
)
_LOCALE = re.compile(r"babel/locale-data/(\w+)\.dat")

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, and the sort


def modules() -> list[str]:
    files = (file.relative_to(ROOT) for package in OWN_PACKAGES for file in (ROOT / package).rglob("*.py"))
    own = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]
    others = [name for package in LOADED_BY_NAME for name in collect_submodules(package, _is_kept, on_error="ignore")]
    return [*(name for name in own if _is_kept(name) and ".management" not in name), *others]


def data() -> list[tuple[str, str]]:
    """Each file, and its folder in the bundle."""
    files = [
        file
        for package in OWN_PACKAGES
        for file in (ROOT / package).rglob("*")
        if file.is_file() and file.suffix not in (".py", ".pyc") and {"static", "extension"}.isdisjoint(file.parts)
    ]
    return [
        *((str(file), str(file.parent.relative_to(ROOT))) for file in files),
        (str(ROOT / "templates/feedback"), "memoryhub/templates/feedback"),
        *copy_metadata(DISTRIBUTION),
    ]


def needed(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if _is_needed(Path(entry[0]).as_posix())]


def _is_kept(module: str) -> bool:
    return not any(f"{module}.".startswith(f"{name}.") for name in LEFT_OUT)


def _is_needed(name: str) -> bool:
    if locale := _LOCALE.fullmatch(name):
        return locale[1] in ("root", *languages.known())
    # It says where the builder's checkout was.
    return not _NOT_NEEDED.search(name) and not name.endswith("direct_url.json")
