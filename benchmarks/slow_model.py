"""A model that answers at once or drips, and callers that listen to the drip, in a process of their own."""

import asyncio
import json
import sys

from aiohttp import ClientSession, TCPConnector, web

TOKENS_PER_SECOND = 5


def _event(delta: dict[str, str], ending: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": ending}
    chunk = {"id": "c1", "object": "chat.completion.chunk", "model": "small", "created": 1, "choices": [choice]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


async def _chat(request: web.Request) -> web.StreamResponse:
    drips = (await request.json())["model"] == "slow"
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await response.write(_event({"content": "Aye"}))
    while drips:
        await asyncio.sleep(1 / TOKENS_PER_SECOND)
        await response.write(_event({"content": " aye"}))
    await asyncio.sleep(0.02)  # so that the first token travels alone
    await response.write(_event({"content": "."}, "stop") + b"data: [DONE]\n\n")
    return response


async def _listen(request: web.Request) -> web.StreamResponse:
    """Opens a stream to each address, says so, and holds them until its caller hangs up."""
    order = await request.json()
    chat = {"model": "slow", "stream": True, "messages": [{"role": "user", "content": "Tell me a long story."}]}
    async with ClientSession(connector=TCPConnector(limit=0), headers=order["headers"], raise_for_status=True) as calls:
        streams = [await calls.post(address, json=chat) for address in order["addresses"]]
        response = web.StreamResponse()
        await response.prepare(request)
        await asyncio.wait([asyncio.create_task(each.read()) for each in streams], return_when=asyncio.FIRST_COMPLETED)
        await response.write(b"A stream has ended.")
    return response


if __name__ == "__main__":
    application = web.Application()
    application.add_routes([web.post("/v1/chat/completions", _chat), web.post("/listen", _listen)])
    web.run_app(application, host="127.0.0.1", port=int(sys.argv[1]), print=None, handler_cancellation=True)
