"""Plain text: entries between blank lines."""

import re
from collections.abc import Iterable

from memoryhub.core import long_texts
from memoryhub.transfer.readers import prose
from memoryhub.transfer.readers.contents import MAX_ENTRIES, Contents, Lore, Names, UnreadableFile
from memoryhub.transfer.readers.decoding import Line

FORMAT = "text"

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<svg|%PDF-)", re.IGNORECASE)


def read(lines: Iterable[Line], names: Names) -> Contents:
    entries: list[list[str]] = []
    previous = -1
    for count, (number, line) in enumerate(lines):
        if control := _CONTROL.search(line):
            raise UnreadableFile(f"The file is not recognised: line {number}, column {control.end()} is binary data.")
        if not entries and _MARKUP.match(line):
            raise UnreadableFile(f"The file is not recognised: line {number} starts HTML, XML or PDF, not plain text.")
        if count == MAX_ENTRIES:
            raise UnreadableFile(f"Line {number} passes the limit of {MAX_ENTRIES:,} lines of text.")
        if number > previous + 1:
            entries.append([])
        entries[-1].append(line.rstrip())
        previous = number
    texts = (prose.fill("\n".join(entry), names) for entry in entries)
    return Contents(FORMAT, lore=[Lore(piece) for text in texts for piece in long_texts.pieces(text)])
