"""From bytes to text and JSON, for every format."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any, cast

from memoryhub.transfer.readers.contents import UnreadableFile

MAX_FILE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20
TOO_LARGE = f"The file is over the limit of {MAX_FILE_BYTES // 2**20} MiB."
UNPACKS_TOO_LARGE = f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB."
BLOCK = 2**20
# Three bytes of JSON can take 200 of memory. Both are counted by their signs, before the parser runs.
MAX_CONTAINERS, MAX_VALUES = 4_000_000, 16_000_000
MAX_LINES = 16_000_000

Line = tuple[int, str]


def head(file: IO[bytes], size: int = 16) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """The file without the gzip around it, if there is any. That is read through once, to check size and checksum."""
    if not head(file).startswith(b"\x1f\x8b"):
        return file
    inner = gzip.GzipFile(fileobj=file, mode="rb")
    line_count = 0
    try:
        while block := inner.read(BLOCK):
            line_count += block.count(b"\n")
            if line_count > MAX_LINES:
                raise UnreadableFile(f"The file unpacks to more than the limit of {MAX_LINES:,} lines.")
            if inner.tell() > MAX_UNPACKED_BYTES:
                raise UnreadableFile(UNPACKS_TOO_LARGE)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        cause = "cut off" if isinstance(error, EOFError) else "damaged"
        raise UnreadableFile(f"The gzip is {cause} at or before byte {file.tell():,}.") from None
    return cast(IO[bytes], inner)


@contextmanager
def _as_text(file: IO[bytes]) -> Iterator[IO[str]]:
    text = io.TextIOWrapper(file, json.detect_encoding(head(file)))
    try:
        yield text
    except UnicodeDecodeError as error:
        raise UnreadableFile(
            f"The file is not recognised: byte {file.tell() - len(error.object) + error.start:,} is not UTF-8 or "
            "UTF-16 text. If it is text, it is cut off there or needs saving as UTF-8."
        ) from None
    finally:
        # The wrapper would otherwise close the file, which is read again.
        if not file.closed:
            text.detach()


def lines(file: IO[bytes]) -> Iterator[Line]:
    """Those that are not blank, numbered from 1."""
    with _as_text(file) as text:
        for number, start in enumerate(iter(partial(text.readline, BLOCK), ""), 1):
            line = start if start.endswith("\n") else _joined(chain([start], _rest_of_line(text)))
            if not line.isspace():
                yield number, line.removesuffix("\n")


def _rest_of_line(text: IO[str]) -> Iterator[str]:
    while block := text.readline(BLOCK):
        yield block
        if block.endswith("\n"):
            return


def _joined(blocks: Iterable[str]) -> str:
    """Stops reading as soon as it is too much to parse."""
    read, containers, values = [], 0, 0
    for block in blocks:
        containers += block.count("{") + block.count("[")
        values += block.count(",")
        if containers > MAX_CONTAINERS or values > MAX_VALUES:
            raise UnreadableFile(
                f"The file has more than the limit of {MAX_CONTAINERS:,} lists and objects, or {MAX_VALUES:,} values."
            )
        read.append(block)
    return "".join(read)


def parse_json(text: str, first_line: int = 1) -> Any:
    """As lenient as the programs that wrote it: NaN and repeated keys pass."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno + first_line - 1}, column {error.colno}"
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise UnreadableFile(f"The JSON is malformed or cut off at {where}: {cause}.") from None
    except RecursionError:
        raise UnreadableFile(f"The JSON that starts on line {first_line} is nested too deep.") from None
    except ValueError:
        raise UnreadableFile(f"The JSON that starts on line {first_line} holds too long a number.") from None


def json_document(file: IO[bytes]) -> Any:
    with _as_text(file) as text:
        return parse_json(_joined(iter(partial(text.read, BLOCK), "")))
