"""OpenAI's SDK, through a real server, to a stand-in model."""

import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.support.api import recalled, wait_for
from tests.support.chat_model import running_chat_model
from tests.support.server import Server

BASE = "games/quest/npcs/mara/players/ann/v1"
RULES = {"role": "system", "content": "You are Mara."}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with running_chat_model() as model, Server(tmp_path_factory.mktemp("proxy")) as server:
        chat = {"URL": f"{model.url}?api-version=7", "KEY": "the-models-key", "TIMEOUT_MS": "6000"}
        yield server.start(**{f"MEMORYHUB_CHAT_{name}": value for name, value in chat.items()}), model


@pytest.fixture
def stand_in(installation):
    installation[1].reset()
    return installation[1]


@pytest.fixture
def hub(installation):
    return installation[0].api()


def sdk_for(hub, token=None):
    base_url = f"{hub.http.base_url}/api/v1/worlds/{hub.world}/{BASE}"
    return openai.OpenAI(base_url=base_url, api_key=token or hub.token, max_retries=0)


@pytest.fixture
def sdk(hub):
    with sdk_for(hub) as sdk:
        yield sdk


def dialogue(*said):
    """The player and the NPC by turns. A whole message may stand among them."""
    roles = [("user", "assistant")[number % 2] for number in range(len(said))]
    return [RULES, *(m if isinstance(m, dict) else {"role": r, "content": m} for r, m in zip(roles, said, strict=True))]


@pytest.fixture
def talk(sdk, stand_in):
    def talk(*said, reply=None, stream=False, **options):
        if reply:
            stand_in.will_say(reply)
        answer = sdk.chat.completions.create(model="small", messages=dialogue(*said), stream=stream, **options)
        if not stream:
            return answer.choices[0].message.content
        return "".join(choice.delta.content or "" for chunk in answer for choice in chunk.choices if not choice.index)

    return talk


@both_ways
def test_a_chat_is_remembered_and_reaches_a_later_prompt(hub, stand_in, talk, stream):
    hub.persona("mara", "Keeps the harbour.", name="Mara")
    reply = "<think>She is lying.</think>I will guard your 雪 lantern."
    assert talk("I left my lantern with you.", reply=reply, stream=stream) == reply
    line, answer = hub.listed("games/quest/memories")
    fields = ("text", "kind", "speaker", "author", "player", "witnesses")
    assert [line[f] for f in fields] == ["I left my lantern with you.", "claim", "ann", "ann", "ann", ["mara"]]
    assert [answer[f] for f in fields] == ["I will guard your 雪 lantern.", "note", "Mara", None, "ann", ["mara"]]

    talk("Where is my lantern?", stream=stream)
    rules, asked = stand_in.requests[-1]["body"]["messages"]
    assert rules == RULES
    assert "I will guard your 雪 lantern." in asked["content"]
    assert asked["content"].endswith("\nWhere is my lantern?")
    assert recalled(hub.recall("quest", "lantern", npc="mara", player="bob")) == []


def test_all_else_is_forwarded_untouched_and_the_key_never(hub, stand_in, talk):
    odd = {"seed": 2**63 - 1, "min_p": 0.05, "grammar": {"stop": ["\x00"]}}
    headers = {"X-Title": "Harbour", "api-key": hub.token, "Cookie": "sessionid=1", "Origin": "http://front.test"}
    earlier = {"role": "user", "content": "Hello.", "unknown": [1]}
    talk(earlier, "Hi.", "Bye.", extra_body=odd, extra_headers=headers, extra_query={"a": "b c", "key": hub.token})
    [request] = stand_in.requests
    assert request["body"].pop("messages")[:-1] == dialogue(earlier, "Hi.")
    assert request["body"] == {"model": "small", "stream": False, **odd}
    assert request["query"] == "api-version=7&a=b c"
    sent = {name.lower(): value for name, value in request["headers"].items()}
    assert (sent["authorization"], sent["x-title"]) == ("Bearer the-models-key", "Harbour")
    assert not {"cookie", "origin"} & set(sent)
    assert hub.token not in json.dumps(request)


def test_models_are_the_models_own(sdk, hub, stand_in):
    assert [each.id for each in sdk.models.list()] == ["small"]
    assert hub.token not in json.dumps(stand_in.requests)


def test_content_in_parts(hub, stand_in, talk):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 9_000_000}}
    parts = [{"type": "text", "text": "Look at this map."}, picture, {"type": "text", "text": "It shows a reef."}]
    stand_in.will_say([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "I see it."}])
    hub.post(f"{BASE}/chat/completions", model="small", messages=dialogue(parts))
    context, *rest = stand_in.requests[-1]["body"]["messages"][-1]["content"]
    assert (context["type"], rest) == ("text", parts)
    assert hub.journal("quest") == ["Look at this map.\nIt shows a reef.", "I see it."]


@both_ways
def test_a_round_of_tool_calls_is_one_exchange(hub, sdk, stand_in, talk, stream):
    call = {"index": 0, "id": "t1", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
    tools = [{"type": "function", "function": {"name": "tide", "parameters": {"type": "object"}}}]
    stand_in.will_say("Let me look.", extra={"tool_calls": [call]}, ending="tool_calls")
    answer = sdk.chat.completions.create(model="small", messages=dialogue("When?"), tools=tools, stream=stream)
    message = list(answer)[-1].choices[0].delta if stream else answer.choices[0].message
    assert message.tool_calls[0].function.name == "tide"

    calling = {"role": "assistant", "content": "Let me look.", "tool_calls": [call]}
    result = {"role": "tool", "tool_call_id": "t1", "content": "06:00"}
    talk("When?", calling, result, reply="At six.", tools=tools, stream=stream)
    assert stand_in.requests[-1]["body"]["messages"][2:] == [calling, result]
    assert hub.journal("quest") == ["When?", "Let me look. At six."]


@both_ways
def test_of_several_choices_the_first_stands_until_the_chat_goes_on_from_another(hub, stand_in, talk, stream):
    stand_in.will_say("North, by the pier.", "South, by the steps.")
    assert talk("Which way?", n=2, stream=stream) == "North, by the pier."
    assert hub.journal("quest") == ["Which way?", "North, by the pier."]
    talk("Which way?", "South, by the steps.", "By the pier, you said?", reply="No.")
    assert "North" not in stand_in.prompt
    assert hub.journal("quest") == ["Which way?", "South, by the steps.", "By the pier, you said?", "No."]


def test_a_regenerated_reply_and_an_edited_line_replace_what_was_there(hub, stand_in, talk):
    talk("Hello.", reply="Welcome.")
    talk("Hello.", "Welcome.", "What colour is the flag?", reply="The flag is crimson.")
    talk("Hello.", "Welcome.", "What colour is the flag?", reply="The flag is azure.")
    assert "crimson" not in stand_in.prompt
    assert hub.journal("quest") == ["Hello.", "Welcome.", "What colour is the flag?", "The flag is azure."]
    talk("Hello.", "Welcome.", "What shape is the flag?", reply="Square.")
    assert "azure" not in stand_in.prompt
    assert "colour" not in stand_in.prompt
    assert hub.journal("quest") == ["Hello.", "Welcome.", "What shape is the flag?", "Square."]


def test_trimmed_history_a_new_chat_and_lone_lines_retract_nothing(hub, talk):
    talk("a", reply="1")
    talk("a", "1", "b", reply="2")
    talk("b", "2", "c", reply="3")
    talk("d", reply="4")
    talk("e", reply="5")
    assert hub.journal("quest") == list("a1b2c3d4e5")


def test_what_staff_retracted_does_not_come_back_with_a_resend(hub, talk):
    talk("I live at 4 Quay Street.", reply="Noted.")
    for memory in hub.listed("games/quest/memories"):
        hub.delete(f"games/quest/memories/{memory['id']}")
    talk("I live at 4 Quay Street.", reply="Quay Street, then.")
    assert hub.journal("quest") == []


def test_a_long_reply_is_kept_whole_and_the_games_time_with_it(hub, talk):
    reply = " ".join(f"Verse {number} is sung." for number in range(700))
    talk("Sing.\x00", reply=reply, extra_headers={"MemoryHub-Now": "1420-05-01T10:00Z"})
    line, *parts = hub.listed("games/quest/memories")
    assert (line["text"], line["occurred_at"]) == ("Sing.", "1420-05-01T10:00:00Z")
    assert (len(parts), " ".join(part["text"] for part in parts)) == (2, reply)
    talk("Sing.", reply="No.")
    assert hub.journal("quest") == ["Sing.", "No."]


def test_a_read_only_key_recalls_and_records_nothing(installation, hub, stand_in):
    hub.write("quest", "The ferry sank.")
    token = installation[0].command("key", "create", "--world", hub.world, "--read-only").stdout.strip()
    sdk_for(hub, token).chat.completions.create(model="small", messages=dialogue("What of the ferry?"))
    assert "The ferry sank." in stand_in.prompt
    assert hub.journal("quest") == ["The ferry sank."]


@both_ways
def test_a_models_refusal_comes_back_as_it_was_sent(hub, stand_in, talk, stream):
    talk("Hello.", reply="Welcome.")
    refusal = {"error": {"message": "Slow down.", "type": "tokens", "code": "rate_limit_exceeded"}}
    stand_in.will_say(refusal=(429, refusal))
    with pytest.raises(openai.RateLimitError) as raised:
        talk("Hello.", stream=stream)
    reply = raised.value.response
    assert (reply.json(), reply.headers["retry-after"], "set-cookie" in reply.headers) == (refusal, "7", False)
    assert hub.journal("quest") == ["Hello.", "Welcome."]


@both_ways
def test_a_reply_that_breaks_off_or_is_filtered_is_not_remembered(hub, stand_in, talk, stream):
    stand_in.will_say("The password is eel.", breaks_off=True)
    with pytest.raises(openai.APIError, match="broke off"):
        talk("The password?", stream=stream)
    stand_in.will_say("The password is", ending="content_filter")
    talk("The password?", stream=stream)
    assert hub.journal("quest") == ["The password?"]


def test_a_model_that_hangs_is_given_up(hub, stand_in, talk):
    stand_in.will_say(pause_after=0)
    with pytest.raises(openai.InternalServerError, match="MEMORYHUB_CHAT_TIMEOUT_MS") as raised:
        talk("Hello?")
    assert raised.value.status_code == 504
    assert stand_in.hung_up.wait(30)
    assert hub.journal("quest") == ["Hello?"]


def test_words_arrive_as_they_are_said_and_hanging_up_reaches_the_model(hub, sdk, stand_in):
    stand_in.will_say("Once upon a time.", pause_after=1)
    with sdk.chat.completions.create(model="small", messages=dialogue("A story!"), stream=True) as stream:
        assert next(stream).choices[0].delta.content == "Once"
        assert stand_in.paused.wait(30)
    assert stand_in.hung_up.wait(4)  # sooner than the proxy gives up by itself
    assert wait_for(lambda: hub.journal("quest"), "the line") == ["A story!"]


def restore(hub):
    hub.save("quest", "now")
    hub.restore("quest", "now")


def erase(hub):
    assert hub.wait_for_job(hub.delete("players/ann")["job"])["status"] == "done"


@pytest.mark.parametrize(
    ("meanwhile", "left"), [(restore, ["Hello."]), (erase, []), (lambda hub: hub.delete("games/quest"), [])]
)
def test_a_reply_that_ends_after_a_restore_or_an_erasure_is_not_remembered(hub, stand_in, talk, meanwhile, left):
    stand_in.will_say("Welcome, Ann.", pause_after=1)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(talk, "Hello.", stream=True)
        wait_for(lambda: hub.journal("quest"), "the line")
        meanwhile(hub)
        stand_in.go_on.set()
    assert reply.result() == "Welcome, Ann."
    assert hub.journal("quest") == left


def test_its_own_errors_have_openais_shape(installation, hub, stand_in, sdk):
    with pytest.raises(openai.AuthenticationError) as raised:
        sdk_for(hub, "x" * 40).models.list()
    assert (raised.value.type, raised.value.code) == ("authentication_error", "unauthorized")
    with pytest.raises(openai.PermissionDeniedError):
        sdk_for(hub, installation[0].api().token).chat.completions.create(model="small", messages=dialogue("Hi."))
    with pytest.raises(openai.NotFoundError, match="only POST chat/completions"):
        sdk.embeddings.create(model="small", input="Hi.")
    for body in (b"{", b"[]", b'{"messages": [1]}', b'{"messages": [{"role": "user"}]}', b"[" * 100_000):
        error = hub.refusal(400, "POST", f"{BASE}/chat/completions", content=body)
        assert set(error) == {"message", "type", "param", "code"}
    assert stand_in.requests == []


def test_it_is_off_until_a_model_is_named_and_needs_the_asgi_server(api, settings):
    assert "MEMORYHUB_CHAT_URL" in api.refusal(409, "GET", f"{BASE}/models")["message"]
    settings.CHAT_URL = "http://127.0.0.1:1/v1"
    assert "memoryhub.asgi" in api.refusal(409, "POST", f"{BASE}/chat/completions", {})["message"]
