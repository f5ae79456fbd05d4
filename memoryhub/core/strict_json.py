"""Parses JSON, refusing whatever two parsers could read differently or a database could not store."""

import json
import re
from typing import Any, NoReturn

from memoryhub.core.errors import InvalidParams
from memoryhub.core.limits import MAX_JSON_DEPTH, MAX_WHOLE_NUMBER

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
UNSTORABLE_MESSAGE = "Must not hold NUL or a lone surrogate."
TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} deep."


def parse(content: bytes | str) -> Any:
    try:
        value = json.loads(
            content.decode("utf-8-sig") if isinstance(content, bytes) else content,
            object_pairs_hook=_object,
            parse_int=_whole_number,
            parse_float=_fraction,
            parse_constant=_refuse_constant,
        )
    except UnicodeDecodeError as error:
        raise InvalidParams(f"The JSON is not UTF-8: byte {error.start} is invalid.") from None
    except json.JSONDecodeError as error:
        raise InvalidParams(
            f"The JSON is malformed at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except RecursionError:
        raise InvalidParams(TOO_DEEP) from None
    _check(value, ())
    return value


def field_path(*steps: str | int) -> str:
    """("memories", 2, "text") as `memories[2].text`."""
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in steps)
    return path.removeprefix(".") or "body"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if UNSTORABLE.search(key):
            raise InvalidParams("A JSON key holds NUL or a lone surrogate.")
        if key in members:
            raise InvalidParams.of({field_path(key): "This JSON key is a duplicate."})
        members[key] = value
    return members


def _whole_number(digits: str) -> int:
    # The length comes first because converting a long run of digits is slow.
    if len(digits) > 20 or abs(int(digits)) > MAX_WHOLE_NUMBER:
        _refuse_large(digits)
    return int(digits)


def _fraction(digits: str) -> float:
    if abs(float(digits)) > MAX_WHOLE_NUMBER:
        _refuse_large(digits)
    return float(digits)


def _refuse_large(digits: str) -> NoReturn:
    raise InvalidParams(f"The number {digits[:30]} is beyond 2^53.")


def _refuse_constant(name: str) -> NoReturn:
    raise InvalidParams(f"{name} is not a JSON number.")


def _check(value: Any, path: tuple[str | int, ...]) -> None:
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise InvalidParams.of({field_path(*path): UNSTORABLE_MESSAGE})
    elif isinstance(value, dict | list):
        if len(path) >= MAX_JSON_DEPTH:
            raise InvalidParams(TOO_DEEP)
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            _check(member, (*path, step))
