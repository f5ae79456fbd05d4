"""What a whole turn of dialogue costs: one call writes the player's line and gets a context, another the reply."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Mapping

import psutil

from benchmarks.context import VIEW
from benchmarks.journals import line
from benchmarks.measure import Bench, Caller, Findings, Ratio
from benchmarks.model import embedder
from memoryhub.search.corpus import embedding_text
from tests.support.server import Server

GAMES, MEMORIES = 20, 1000
# Short rounds, since a shared machine changes its speed within seconds.
ROUNDS, TURNS_PER_ROUND = 25, 60
MESSAGES_SENT = 3

Chat = list[dict[str, str]]


def processor_seconds(parts: Mapping[str, Iterable[psutil.Process]]) -> Counter[str]:
    """With that of the children that each has waited for."""
    return Counter({part: sum(sum(each.cpu_times()[:4]) for each in processes) for part, processes in parts.items()})


def in_words(used: Mapping[str, float], turns: int) -> str:
    return ", ".join(f"{part} {1000 * seconds / turns:.2f} ms" for part, seconds in used.items())


def take_turn(caller: Caller, game: str, chat: Chat, dice: random.Random) -> float:
    """Returns the milliseconds that the player waited for the context."""
    chat.append({"speaker": "Ann", "text": line(dice)})
    said = {**chat[-1], "kind": "claim", "author": "ann"}
    body = {"memories": [said], "messages": chat[-MESSAGES_SENT:], **VIEW}
    waited = caller.time("POST", f"games/{game}/context", body)
    chat.append({"speaker": "Mara", "text": line(dice)})
    caller.time("POST", f"games/{game}/memories", {"memories": chat[-1:]})
    return waited


def run(bench: Bench) -> Findings:
    dice, caller = random.Random(7), bench.caller()
    bench.api.persona("mara", line(dice))
    chats: dict[str, Chat] = {bench.game_of(MEMORIES, f"turns-{n}"): [] for n in range(GAMES)}
    for game, chat in chats.items():
        take_turn(caller, game, chat, dice)
    bench.settle()
    used: Counter[str] = Counter()
    embedding = 0.0
    for _ in range(ROUNDS):
        used.subtract(processor_seconds(_parts_of(bench.server)))
        lines = []
        for game in dice.choices(list(chats), k=TURNS_PER_ROUND):
            take_turn(caller, game, chats[game], dice)
            lines += [embedding_text(each["speaker"], each["text"]) for each in chats[game][-2:]]
        bench.settle()
        used.update(processor_seconds(_parts_of(bench.server)))
        model, started = embedder(), time.process_time()
        for text in lines:
            model.embed(text)
        embedding += time.process_time() - started
    turns = ROUNDS * TURNS_PER_ROUND
    name = "processor time of a turn, in all processes, over embedding its two lines"
    yield Ratio(name, 1000 * used.total() / turns, 1000 * embedding / turns, at_most=3.5)
    yield f"of a turn: {in_words(used, turns)}"


def _parts_of(server: Server) -> dict[str, list[psutil.Process]]:
    return {"serve": server.everything()[:1]} | {
        part: server.children(part) for part in ("granian", "celery", "chroma")
    }
