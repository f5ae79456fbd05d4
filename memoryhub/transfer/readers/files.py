"""Recognises a file by its content, and hands it to its reader."""

import json
from contextlib import suppress
from itertools import islice
from typing import IO

from memoryhub.transfer.readers import (
    agnai,
    ai_dungeon,
    card,
    charx,
    chat,
    decoding,
    lifestack,
    novelai,
    perchance,
    plain_text,
    png,
    risu,
    world_export,
    world_info,
)
from memoryhub.transfer.readers.contents import Contents, Names, UnreadableFile
from memoryhub.transfer.readers.export_version import FORMAT
from memoryhub.transfer.readers.nodes import Node
from memoryhub.transfer.readers.world_export import WorldExport

DOCUMENTS = (
    (perchance.recognises, perchance.read),
    (lifestack.recognises, lifestack.read),
    (novelai.recognises, novelai.read),
    (agnai.recognises, agnai.read),
    (risu.recognises, risu.read),
    (card.recognises, card.read),
    (world_info.recognises, world_info.read),
)
LISTS = ((chat.recognises_list, chat.read_list), (ai_dungeon.recognises, ai_dungeon.read))

_COMMENT_OR_FENCE = ("```", "//", "/*", "#")
_ENOUGH_TO_TELL_JSON = 200
_EXPORT_START = b'{"format":"%s"' % FORMAT.encode()


def read_file(file: IO[bytes], names: Names) -> Contents | WorldExport:
    """`file` is seekable. An export is read as a stream, so it alone may be of any size."""
    if decoding.size_of(file) > decoding.MAX_FILE_BYTES and not decoding.head(file, 64).startswith(_EXPORT_START):
        raise UnreadableFile(decoding.TOO_LARGE)
    file = decoding.unpacked(file)
    if decoding.head(file).startswith(png.SIGNATURE):
        return _read_card(png.card_in(file), names)
    if decoding.head(file).startswith(charx.SIGNATURES):
        return _read_card(charx.card_in(file), names)
    opening = [line for _, line in islice(decoding.lines(file), 2)]
    if not opening:
        raise UnreadableFile("The file is empty.")
    if not _starts_json(opening[0]):
        _refuse_wrapped_json(file)
        return plain_text.read(decoding.lines(file), names)
    first, second = _alone(opening[0]), _alone("".join(opening[1:]))
    if world_export.recognises(first):
        return WorldExport(file)
    if any(name in first for name in chat.FIRST_LINE_FIELDS) or ("mes" in second and opening[0].strip() != "["):
        return chat.read(decoding.lines(file), names)
    is_whole = first.value is not None and len(opening) == 1
    return _read_document(first if is_whole else Node(decoding.json_document(file), "", []), names)


def _starts_json(line: str) -> bool:
    """Also when it is malformed. Prose may start with "{{char}}" or "[Setting: a harbour]", which JSON never does."""
    start = line.strip()[:_ENOUGH_TO_TELL_JSON]
    if not start.startswith("["):
        return start.startswith("{") and not start.startswith("{{")
    try:
        json.loads(start)
    except json.JSONDecodeError as error:
        # A list is meant if the parser ran out of line, or came to a second item or to an object's key.
        parsed, rest = start[: error.pos].rstrip(), start[error.pos :]
        return not rest or parsed.endswith(",") or '{"' in (parsed + rest[0]).replace(" ", "")
    return True


def _refuse_wrapped_json(file: IO[bytes]) -> None:
    """JSON pasted with a code fence or a comment before it would otherwise become lore."""
    content = (line for line in decoding.lines(file) if not line[1].lstrip().startswith(_COMMENT_OR_FENCE))
    number, line = next(content, (0, ""))
    if _starts_json(line):
        raise UnreadableFile(f"JSON starts on line {number}, after a comment or a code fence. Remove those.")


def _alone(line: str) -> Node:
    with suppress(UnreadableFile):
        return Node(decoding.parse_json(line), "", [])
    return Node(None, "", [])


def _read_card(file: IO[bytes], names: Names) -> Contents:
    try:
        return card.read(Node(decoding.json_document(file), "", []), names)
    except UnreadableFile as error:
        raise UnreadableFile(f"In the card inside the file: {error}") from None


def _read_document(root: Node, names: Names) -> Contents:
    for recognises, read in LISTS if isinstance(root.value, list) else DOCUMENTS:
        if isinstance(root.value, dict | list) and recognises(root):
            return read(root, names)
    raise UnreadableFile(
        "The file is not recognised: the JSON at its top is not a card, World Info, another lorebook, a chat, "
        "a Perchance export, a LifeStack dump or a MemoryHub export."
    )
