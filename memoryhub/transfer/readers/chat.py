"""SillyTavern's chats: a header, then a message a line."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from memoryhub.core import long_texts
from memoryhub.transfer.readers.contents import MAX_ENTRIES, Contents, Message, Thread
from memoryhub.transfer.readers.decoding import Line, parse_json
from memoryhub.transfer.readers.nodes import Node

FORMAT = "chat"
FIRST_LINE_FIELDS = ("mes", "chat_metadata", "user_name", "character_name")
PROGRAM_NAME = "SillyTavern System"
# Of the values of `extra.type`, those that can be part of the story.
STORY_TYPES = (None, "", "narrator", "assistant_message")
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPOKEN = re.compile(r"([a-z]{3})[a-z]* (\d\d?), (\d{4}),? (\d\d?):(\d\d?)\s?([ap])m")
_HUMANIZED = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?")


def read(lines: Iterable[Line]) -> Contents:
    thread = Thread([])
    contents = Contents(FORMAT, threads=[thread])
    turn = 0
    for count, (number, line) in enumerate(lines):
        node = Node(parse_json(line, number), f"line {number}", contents.skipped)
        if "mes" in node:
            thread.messages += _read_message(node, turn)
            turn += 1
        elif count:
            node.refuse("Must be a message, with `mes`.")
        elif "integrity" in node["chat_metadata"]:
            thread.identity = node["chat_metadata"]["integrity"].text()
        if turn > MAX_ENTRIES:
            node.refuse(f"Passes the limit of {MAX_ENTRIES:,} messages.")
    return contents


def _read_message(node: Node, turn: int) -> list[Message]:
    if _is_notice(node):
        node.skip("It is a notice or comment in SillyTavern, not part of the story.")
        return []
    # Chub wraps the text in an object.
    text = (node["mes"]["message"] if "message" in node["mes"] else node["mes"]).text()
    if not text:
        node.skip("It has no text.")
    speaker, time = node["name"].name() or None, read_time(node["send_date"].value)
    return [Message(piece, speaker, time, turn) for piece in long_texts.pieces(text)]


def _is_notice(node: Node) -> bool:
    if not node["is_system"].value:
        return False
    extra = node["extra"].value if isinstance(node["extra"].value, dict) else {}
    return node["name"].value == PROGRAM_NAME or extra.get("type") not in STORY_TYPES or "tool_invocations" in extra


def read_time(value: object) -> datetime | None:
    """One without a zone is taken for UTC."""
    text = str(value).strip()
    try:
        if re.fullmatch(r"\d{9,}(\.\d+)?", text):
            return _EPOCH + timedelta(milliseconds=float(text))
        if spoken := _SPOKEN.fullmatch(text.lower()):
            day, year, hour, minute = map(int, spoken.groups()[1:5])
            hour = hour % 12 + 12 * (spoken[6] == "p")
            return datetime(year, MONTHS.index(spoken[1]) + 1, day, hour, minute, tzinfo=UTC)
        if humanized := _HUMANIZED.fullmatch(text):
            year, month, day, hour, minute, second, milliseconds = map(int, humanized.groups("0"))
            return datetime(year, month, day, hour, minute, second, 1000 * milliseconds, tzinfo=UTC)
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
