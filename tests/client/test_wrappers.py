import asyncio

import pytest

from memoryhub.client import InvalidParams, LifeStackMemory, NPCMemory, OutcomeFeedback, game_memory
from tests.support.api import wait_for


def test_game_memory_stores_bleeds_and_clears(hub):
    async def play():
        assert await game_memory.store_basic("red", "Rat King", "Fled.", 0.2, "boss", 4, hub=hub) is True
        assert await game_memory.store_channel("red", "Weather", "Fog.", 5, hub=hub) is True
        [boss] = await game_memory.get_basic_memories("red", hub=hub)
        assert (type(boss), boss.importance, boss.category, boss.turn_created) == (
            game_memory.GameMemory,
            0.2,
            "boss",
            4,
        )
        assert [memory.turn_created for memory in await game_memory.get_channel_memories("red", hub=hub)] == [5]
        preview = await game_memory.bleed_memories("red", None, hub=hub)
        assert await game_memory.bleed_memories("red", "blue", hub=hub) == preview
        assert "[BLEED] Rat King" in await game_memory.get_context_summary("blue", hub=hub)
        assert await game_memory.clear_game_memories("red", hub=hub) is True
        assert await game_memory.get_context_summary("red", hub=hub) == await game_memory.get_context_summary("red")

    asyncio.run(play())


@pytest.mark.parametrize("has_hub", [False, True])
def test_game_memory_logs_a_failure_and_goes_on(stand_in, caplog, has_hub):
    hub = stand_in.client("drop", retries=0) if has_hub else None

    async def play():
        return await asyncio.gather(
            game_memory.store_basic("g", "Crown", "Lost.", hub=hub),
            game_memory.store_channel("g", "Crown", "Lost.", hub=hub),
            game_memory.clear_game_memories("g", hub=hub),
            game_memory.get_basic_memories("g", hub=hub),
            game_memory.get_channel_memories("g", hub=hub),
            game_memory.get_context_summary("g", hub=hub),
            game_memory.bleed_memories("g", "h", hub=hub),
        )

    *results, summary, bled = asyncio.run(play())
    assert (results, "empty" in summary, bled) == ([False, False, False, [], []], True, summary)
    assert sum(record.name == "memoryhub.client.game_memory" for record in caplog.records) == 7


def test_the_event_loop_runs_while_the_server_is_silent(stand_in):
    async def play():
        hub = stand_in.client("hang", timeout=30)
        storing = asyncio.create_task(game_memory.store_basic("g", "Crown", "Lost.", hub=hub))
        while not stand_in.requests:
            await asyncio.sleep(0.01)
        assert not storing.done()
        stand_in.released.set()
        assert await storing is False

    asyncio.run(play())


def test_npc_memory_keeps_players_games_and_worlds_apart(hub):
    mara = NPCMemory(hub, npc_id="mara", world_id="client-b", game="quest")
    assert mara.save_persona(persona="The keeper.", lore=["Fog."], confirmation="reviewed")["lore"] == ["Fog."]
    saved = mara.save_event("p1", event_id="e1", confirmation="game_confirmed", observations=["Paid."])
    assert mara.dialogue_context("p1")["player_reference"] == saved
    assert mara.dialogue_context("p2")["player_reference"] is None
    assert NPCMemory(hub, npc_id="mara", world_id="client-b").dialogue_context("p1")["player_reference"] is None
    assert NPCMemory(hub, npc_id="mara").dialogue_context("p1")["public_reference"] is None


def test_lifestack_finds_a_decision_with_its_feedback_and_is_silent_but_for_errors(hub, capsys):
    memory = LifeStackMemory(hub)
    episode = memory.store_trajectory("The rent is due", "negotiate", 3.0, "cash +5", "It is cheap.")["episode_id"]
    memory.store_feedback(OutcomeFeedback(episode, 8, domains_improved=["finances"]))
    [found] = wait_for(lambda: memory.query("I cannot pay my landlord"), "a match")
    assert (found["reasoning"], found["feedback"]) == ("It is cheap.", {"count": 1, "average_effectiveness": 8})
    assert memory.get_stats() == {"total_memories": 1, "average_reward": 3.0, "by_action_type": {"negotiate": 1}}
    with pytest.raises(InvalidParams):
        memory.store_feedback(OutcomeFeedback(episode, 11))
    assert capsys.readouterr().out == ""
    assert LifeStackMemory(hub, silent=False).store_trajectory("A storm", "wait", 1.0)["stored"] is False
    assert "threshold" in capsys.readouterr().out
