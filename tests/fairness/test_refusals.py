"""Input that is small to send and large to hold."""

import gzip
import io
import tracemalloc

import pytest

from memoryhub.transfer.readers import decoding
from memoryhub.transfer.readers.contents import Names, UnreadableFile
from memoryhub.transfer.readers.files import read_file


@pytest.mark.parametrize(
    ("start", "repeated", "limit"),
    [
        (b'{"a":[', b"{},", "objects"),
        (b'{\n"a":[\n', b"[[]],[[]],\n", "objects"),
        (b"[", b"0,", "values"),
        (b"", b"\n", "lines"),
    ],
)
def test_a_small_gzip_of_a_great_many_values_is_refused_before_it_is_parsed(start, repeated, limit):
    file = io.BytesIO(gzip.compress(start + repeated * (decoding.MAX_VALUES * 3 // len(repeated)), compresslevel=1))
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableFile, match=f"more than the limit of .* {limit}"):
            read_file(file, Names())
        _, most_held = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert most_held < 100 * 2**20


def test_a_line_longer_than_a_block_is_read_whole():
    line = "é" * (2 * decoding.BLOCK + 5)
    assert list(decoding.lines(io.BytesIO(f"{line}\n\n{line}".encode()))) == [(1, line), (3, line)]


def test_checking_stops_after_the_first_wrong_items(api):
    memories = [{"text": "A crowd.", "witnesses": [5] * 1000}] * 300
    error = api.refusal(400, "POST", "games/quest/memories", {"memories": memories})
    assert "memories[0].witnesses[0]" in error["fields"]
    assert error["message"].endswith("And at least 397 more.")
