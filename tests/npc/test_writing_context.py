"""A context with `memories`: one call that writes and asks."""

import pytest

from memoryhub.search.embedder import Embedder
from tests.tokens.support import CONTEXT, LINES, asking, token_for

SANK = {"id": "sank", "text": "The ferry sank.", "witnesses": ["mara"]}


def test_it_gives_and_stores_what_the_two_calls_do(api):
    memories = [SANK, {"id": "asked", "speaker": "Wren", "text": "Where is the ferry?", "kind": "claim", "author": "w"}]
    options = asking(explain=True, why=["sank", "asked"])
    written = api.post("games/apart/memories", memories=memories)
    reply = api.post(CONTEXT, **options, memories=memories)
    assert reply == {**api.post("games/apart/context", **options), "written": written}
    assert "The ferry sank." in reply["text"]
    assert api.journal("quest") == api.journal("apart")
    assert "written" not in api.post(CONTEXT, **asking(memories=None))


def test_a_retry_changes_nothing_and_tells_what_was_retracted_since(api):
    first = api.post(CONTEXT, **asking(memories=[SANK]))
    assert api.post(CONTEXT, **asking(memories=[SANK])) == first
    assert api.get("games/quest")["revision"] == 1
    api.delete(f"{LINES}/sank")
    again = api.post(CONTEXT, **asking(memories=[SANK]))
    assert (again["written"], again["sections"]["memories"]) == ({"ids": ["sank"], "retracted": ["sank"]}, [])


@pytest.mark.parametrize(
    ("status", "memories"),
    [
        (400, []),
        (400, "Hello."),
        (400, [{"text": "New."}, {"text": " "}]),
        (400, [{"text": "New."}, {"text": "Told.", "groups": ["nobody"]}]),
        (409, [{"text": "New."}, {**SANK, "text": "It floats."}]),
    ],
    ids=str,
)
def test_it_refuses_memories_as_a_write_does(api, status, memories):
    api.write("quest", SANK)
    of_a_write = api.refusal(status, "POST", LINES, {"memories": memories})
    assert api.refusal(status, "POST", CONTEXT, asking(memories=memories)) == of_a_write
    assert api.journal("quest") == ["The ferry sank."]


@pytest.mark.parametrize("wrong", [{"messages": []}, {"max_tokens": 1}, {"max_chars": 1}, {"npc": "no id"}], ids=str)
def test_a_refused_context_writes_nothing(api, wrong):
    assert list(api.refusal(400, "POST", CONTEXT, asking(memories=[SANK], **wrong))["fields"]) == list(wrong)
    assert api.listed("games") == []


def test_a_timeline_guards_the_write(api):
    api.post(f"{CONTEXT}?timeline=0", **asking(memories=[SANK]))
    api.save("quest", "slot")
    api.restore("quest", "slot")
    api.refusal(412, "POST", f"{CONTEXT}?timeline=0", asking(memories=[{"text": "Too late."}]))
    api.post(f"{CONTEXT}?timeline=1", **asking(memories=[{"text": "In time."}]))
    assert api.journal("quest") == ["The ferry sank.", "In time."]
    assert list(api.refusal(400, "POST", f"{CONTEXT}?timeline=1", asking())["fields"]) == ["timeline"]


def test_a_read_only_key_may_ask_and_not_write(api, new_api):
    reader = new_api("harbour", read_only=True)
    reader.post(CONTEXT, **asking(memories=None, include=["memories"]))
    for memories in ([SANK], [], False):
        reader.refusal(403, "POST", CONTEXT, asking(memories=memories))
    assert api.listed("games") == []


def test_it_has_the_warnings_of_both(api):
    api.write("quest", SANK)
    misspelt, unknown = api.post(CONTEXT, **asking(npc="osric", memories=[{"text": "Hm.", "witnesses": ["Mara"]}]))[
        "warnings"
    ]
    assert ('"Mara" differs' in misspelt, '"osric" is unknown' in unknown) == (True, True)


def test_the_prompt_log_keeps_only_what_was_asked(api):
    api.patch("settings", prompt_days=7)
    kept = api.post(CONTEXT, **asking(memories=[SANK]))["id"]
    assert set(api.get(f"prompts/{kept}")["request"]) == {"npc", "messages"}


def test_a_tokens_memories_are_its_players_claims_and_tell_of_no_other_id(api):
    api.write("quest", {"text": "A secret meeting.", "witnesses": ["assassin"]})
    device, line = token_for(api), {"id": "mine", "text": "The ferry is mine.", "witnesses": ["mara", "Assassin"]}
    reply = device.post(CONTEXT, **asking(memories=[line]))
    assert reply["written"] == device.post(LINES, memories=[line])
    assert ("(unverified claim) eve: The ferry is mine." in reply["text"], reply["warnings"]) == (True, [])
    assert [(each["author"], each["player"]) for each in api.listed(LINES)] == [(None, None), ("eve", "eve")]


def test_a_token_that_may_only_chat_or_has_no_game_writes_nothing(api):
    token_for(api, level="chat").refusal(403, "POST", CONTEXT, asking(memories=[SANK]))
    device = token_for(api)
    api.delete("games/quest")
    device.refusal(401, "POST", CONTEXT, asking(memories=[SANK]))


def test_a_turn_runs_the_model_once_for_each_of_its_two_lines(api, model, monkeypatch):
    chat, runs, run = [], [], Embedder._run

    def take_turn(number):
        chat.append({"speaker": "Wren", "text": f"Is crossing {number} of the ferry safe?"})
        api.post(CONTEXT, **asking(memories=chat[-1:], messages=chat))
        chat.append({"speaker": "Mara", "text": f"It has sunk {number} times."})
        api.write("quest", chat[-1])

    take_turn(70)
    monkeypatch.setattr(Embedder, "_run", lambda *arguments: runs.append(arguments) or run(*arguments))
    for number in range(71, 76):
        take_turn(number)
    assert len(runs) == 10
