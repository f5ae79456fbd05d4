"""How often a context holds what a line needs, over HTTP, beside plain cosine in the same room."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from benchmarks import campaign_files, model
from benchmarks.campaign_files import MARKS, Json, judge
from benchmarks.measure import QUESTION_SETS, Bench, Findings
from gamemem.prompt.budget import BYTES_PER_TOKEN
from memoryhub.search.corpus import embedding_text
from memoryhub.search.embedder import Embedder
from tests.support.api import Api

LOCKED = campaign_files.OPEN.with_name("locked")
_read_whole = cache(Embedder.embed)


def run(bench: Bench) -> Findings:
    files = [*sorted(LOCKED.glob("*.json.gz")), *QUESTION_SETS.glob("madial.jsonl")]
    families = defaultdict(list)
    for campaign in (each for file in files for each in campaign_files.read(file)):
        families[campaign["family"]].append(campaign)
    for family, campaigns in families.items():
        tokens = campaign_files.tokens_for(campaigns[0])
        has_routine = family in ("campaign", "other language")
        for is_marked, budgets in ((False, sorted({tokens, 1000})), (True, [tokens]))[: 1 + has_routine]:
            for way, verdicts in verdicts_by_way(bench.api, campaigns, budgets, is_marked=is_marked).items():
                yield f"{family}, {way}: {campaign_files.in_words(verdicts)}"


def verdicts_by_way(
    api: Api, campaigns: Sequence[Json], budgets: Sequence[int], *, is_marked: bool
) -> dict[str, list[dict[str, float]]]:
    way, verdicts = "marked" if is_marked else "plain", defaultdict(list)
    for campaign in campaigns:
        game = f"{campaign['game']}-{way}"
        for line, written in _lines(api, game, campaign, is_marked=is_marked):
            for tokens in budgets:
                shown, overhead = _by_context(api, game, campaign, line, tokens)
                verdicts[f"{way}, {tokens} tokens"].append(judge(campaign, line, shown))
                if not is_marked:
                    verdicts[f"cosine, {tokens} tokens"].append(
                        judge(campaign, line, _by_cosine(written, line, tokens, overhead))
                    )
    return verdicts


def _lines(api: Api, game: str, campaign: Json, *, is_marked: bool) -> Iterator[tuple[Json, list[Json]]]:
    """Each line, once the journal has been written as far as its `after`."""
    written = 0
    for line, memories in campaign_files.walk(campaign, without=() if is_marked else MARKS):
        api.write(game, *memories[written:])
        api.wait_until_embedded(game)
        written = len(memories)
        yield line, memories


def _by_context(
    api: Api, game: str, campaign: Json, line: Json, tokens: int
) -> tuple[dict[str, str], tuple[int, float]]:
    """Also the bytes that it spends before the memories, and on the time and marks of each."""
    body = {name: line[name] for name in ("npc", "player", "messages", "now") if line[name]}
    reply = api.post(f"games/{game}/context", **body, npc_name=campaign["npcs"][line["npc"]], max_tokens=tokens)
    memories = [memory for group in reply["sections"]["memories"] for memory in group["memories"]]
    before, _, listed = reply["text"].encode().partition(b"## Memories")
    around = len(listed) - sum(len(embedding_text(each["speaker"], each["text"]).encode()) for each in memories)
    return {each["id"]: each["text"] for each in memories}, (len(before), around / (len(memories) or 1))


def _by_cosine(memories: Sequence[Json], line: Json, tokens: int, overhead: tuple[int, float]) -> dict[str, str]:
    """Of each visible memory's best passage with the whole dialogue, which does better than the last line alone."""
    embedder, npc = model.embedder(), line["npc"]
    asked = embedder.embed_query(" ".join(message["text"] for message in line["messages"]))
    visible = (m for m in memories if npc in m.get("witnesses", [npc]) and m.get("player") in (None, line["player"]))
    texts = [(embedding_text(memory.get("speaker"), memory["text"]), memory) for memory in visible]
    before, around = overhead
    shown, room = {}, float(tokens * BYTES_PER_TOKEN - before)
    for text, memory in sorted(texts, key=lambda each: -(_read_whole(embedder, each[0]) @ asked).max()):
        if (size := len(text.encode()) + around) <= room:
            shown[memory["id"]], room = memory["text"], room - size
    return shown
