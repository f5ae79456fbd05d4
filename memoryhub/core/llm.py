"""Asks the operator's OpenAI-compatible endpoint, and trusts neither its speed nor its answer."""

import re
import time
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx
from django.conf import settings

from memoryhub.core import strict_json
from memoryhub.core.errors import HubError, InvalidParams

MAX_REPLY_BYTES = 2**18
ROUTE = "/chat/completions"

_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)


class LlmFailed(HubError):
    """Its message never quotes the model, which may be quoting a player."""

    status, code = 502, "llm_failed"


def is_configured() -> bool:
    return bool(settings.LLM_URL)


def ask(instructions: str, material: str, *, seconds: float, max_tokens: int) -> str:
    """The model's answer, without its thinking or a code fence. Users' words go in `material` alone."""
    body = {
        "model": settings.LLM_MODEL,
        "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": material}],
        # OpenAI's newer models refuse `max_tokens`; a server that knows only that one is bounded by time and size.
        "max_completion_tokens": max_tokens,
    }
    try:
        choice = strict_json.parse(_post(body, seconds))["choices"][0]
        answer, ending = _THINKING.sub("", choice["message"]["content"]), choice.get("finish_reason")
    except (InvalidParams, LookupError, TypeError):
        raise LlmFailed("The LLM's reply is not a chat completion with text in it.") from None
    if ending == "length":
        raise LlmFailed(f"The LLM's answer was cut off at {max_tokens} tokens.")
    fenced = _FENCED.search(answer)
    return (fenced[1] if fenced else answer).strip()


def list_in(answer: str) -> list[Any] | None:
    """The JSON list that the answer is, or that it wraps in an object."""
    try:
        value = strict_json.parse(answer)
    except InvalidParams:
        return None
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    return value if isinstance(value, list) else None


def _post(body: dict[str, Any], seconds: float) -> bytes:
    deadline = time.monotonic() + seconds
    headers = {"Authorization": f"Bearer {settings.LLM_KEY}"} if settings.LLM_KEY else {}
    address, content = address_of(settings.LLM_URL, ROUTE), b""
    try:
        with _client().stream("POST", address, json=body, headers=headers, timeout=seconds) as reply:
            if reply.status_code != httpx.codes.OK:
                raise LlmFailed(f"The LLM at MEMORYHUB_LLM_URL answered with status {reply.status_code}.")
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise LlmFailed(f"The LLM's reply went on past {seconds:g} s or {MAX_REPLY_BYTES:,} bytes.")
    except (httpx.HTTPError, UnicodeError) as error:
        raise LlmFailed(f"The LLM at MEMORYHUB_LLM_URL did not answer ({type(error).__name__}).") from None
    return content


def address_of(endpoint: str, route: str, query: str = "") -> str:
    """An operator may name a host, a base URL or the chat route itself. A query such as Azure's version stays."""
    parts = urlsplit(endpoint)
    path = parts.path.rstrip("/")
    base = path.removesuffix(ROUTE) if path else "/v1"
    return parts._replace(path=base + route, query="&".join(filter(None, (parts.query, query)))).geturl()


@cache
def _client() -> httpx.Client:
    return httpx.Client()
