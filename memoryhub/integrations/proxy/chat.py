"""Reads a chat completion request, and adds a context to it. Needs no Django."""

import json
from typing import Any, NamedTuple

from memoryhub.core.errors import InvalidParams
from memoryhub.core.limits import MAX_NAME
from memoryhub.core.llm_answers import text_of
from memoryhub.core.reasoning import without_reasoning
from memoryhub.core.strict_json import UNSTORABLE

END_OF_CONTEXT = "\n\n## The player's message\n"
WITHOUT_WORDS = "(an attachment)"
# Of a longer line or reply, the model gets all and the journal this much.
MOST_REMEMBERED = 64_000
INSTRUCTION_ROLES = ("system", "developer")


class Turn(NamedTuple):
    """A user message, and all that the assistant said after it."""

    name: str
    line: str
    reply: str


class Chat:
    """It is checked only as far as it is read: the rest is for the model to judge."""

    def __init__(self, content: bytes) -> None:
        try:
            self._body = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InvalidParams(f"The body is not JSON: {error}") from None
        messages = self._body.get("messages") if isinstance(self._body, dict) else None
        if not (isinstance(messages, list) and messages and all(isinstance(each, dict) for each in messages)):
            raise InvalidParams.of({"messages": "Must be a list of one or more objects."})
        self._messages: list[dict[str, Any]] = messages
        self._user_indexes = [index for index, message in enumerate(messages) if message.get("role") == "user"]

    @property
    def choices_asked_for(self) -> int:
        asked = self._body.get("n")
        return asked if isinstance(asked, int) and asked > 1 else 1

    def turns(self) -> list[Turn]:
        """The last one's reply is empty, unless tool calls or a continuation have begun it."""
        starts = self._user_indexes
        return [self._turn(start, end) for start, end in zip(starts, [*starts[1:], len(self._messages)], strict=False)]

    def with_context(self, context: str) -> bytes:
        """In the last user message, so that all before it stays in the model's prompt cache."""
        messages = list(self._messages)
        if self._user_indexes:
            index = self._user_indexes[-1]
            messages[index] = _opening_with(context + END_OF_CONTEXT, messages[index])
        elif messages[0].get("role") in INSTRUCTION_ROLES:
            messages[0] = _opening_with(context + "\n\n", messages[0])
        else:
            messages.insert(0, {"role": "system", "content": context})
        try:
            return json.dumps({**self._body, "messages": messages}, allow_nan=False).encode()
        except (ValueError, RecursionError) as error:
            raise InvalidParams(f"The body cannot be sent on as JSON: {error}") from None

    def _turn(self, start: int, end: int) -> Turn:
        asked, *after = self._messages[start:end]
        name, reply = asked.get("name"), ""
        for message in after:
            if message.get("role") == "assistant":
                reply = continued(reply, text_of(message.get("content")))
        return Turn(
            name=_storable(name)[:MAX_NAME] if isinstance(name, str) else "",
            line=_storable(text_of(asked.get("content"))) or WITHOUT_WORDS,
            reply=reply,
        )


def continued(begun: str, generated: str) -> str:
    """A reply so far, with what the model said next. Some servers repeat the beginning that they were given."""
    said = _storable(without_reasoning(generated))
    return said if said.startswith(begun) else _storable(f"{begun} {said}")


def _storable(text: str) -> str:
    return UNSTORABLE.sub("", text).strip()[:MOST_REMEMBERED].rstrip()


def _opening_with(opening: str, message: dict[str, Any]) -> dict[str, Any]:
    content = message.get("content")
    if isinstance(content, list):
        return {**message, "content": [{"type": "text", "text": opening}, *content]}
    if isinstance(content, str):
        return {**message, "content": opening + content}
    raise InvalidParams.of({"messages": "The content of the last user message must be a string or a list of parts."})
