"""The proxy's pure rules: what a request means for the journal, and what a stream said."""

import json

from hypothesis import given
from hypothesis import strategies as st

from memoryhub.integrations.proxy.chat import Chat, Turn
from memoryhub.integrations.proxy.completion import Completion
from memoryhub.integrations.proxy.exchanges import Exchange, Place, Plan, digest, plan_for
from tests.support.chat_model import Answer


def stored_after(stored, turns, reply):
    """Follows a plan, as the recorder does, and returns it."""
    plan = plan_for(turns, stored)
    if plan.edited:
        plan.edited.line_ids = []
    if not plan.regenerated:
        stored.append(Exchange(len(stored) + 1, Place.of_last(turns), line_ids=[turns[-1].line]))
    exchange = plan.regenerated or stored[-1]
    exchange.standing_reply = digest(reply)
    exchange.replies.add(digest(reply))
    return plan


steps = st.tuples(st.sampled_from(["say", "say", "regenerate", "edit"]), st.sampled_from(["Go on.", "Yes.", "No."]))


@given(st.lists(steps, max_size=25), st.integers(2, 30))
def test_the_journal_follows_a_chat_however_it_repeats_itself_and_is_trimmed(steps, window):
    chat, stored = [], []
    for number, (step, line) in enumerate(steps):
        if step == "regenerate" and chat:
            line = chat.pop().line
        elif step == "edit" and len(chat) > 1:
            chat.pop()
        stored_after(stored, [*chat, Turn("", line, "")][-window:], f"Reply {number}")
        chat.append(Turn("", line, f"Reply {number}"))
        standing = [(each.line_ids[0], each.standing_reply) for each in stored if each.line_ids]
        assert standing == [(turn.line, digest(turn.reply)) for turn in chat]


def test_an_example_in_every_prompt_is_no_earlier_line():
    stored, example = [], Turn("", "Who are you?", "A smith.")
    assert [stored_after(stored, [example, Turn("", line, "")], "Aye.") for line in "abc"] == [Plan()] * 3


def test_a_reply_is_regenerated_also_after_a_request_for_a_title():
    stored, chat = [], [Turn("", "a", "1"), Turn("", "b", "")]
    stored_after(stored, chat, "2")
    stored_after(stored, [Turn("", "Give this chat a title.", "")], "Letters")
    assert plan_for(chat, stored) == Plan(regenerated=stored[0])


@given(st.lists(st.text(min_size=1), min_size=1, max_size=3))
def test_a_stream_is_finished_only_with_its_last_choice(texts):
    completion, events = Completion(len(texts)), Answer(tuple(texts)).events()
    for event in events[:-2]:
        completion.read_lines(event)
        assert not completion.is_finished
    completion.read_lines(events[-2])
    assert (completion.is_finished, completion.texts()) == (True, texts)


def test_an_error_inside_a_stream_fails_the_reply():
    for error in (b'data: {"error": {"message": "Overloaded"}}\n', b"event: error\n", b"data: {broken\n"):
        completion = Completion()
        completion.read_lines(b": a comment\r\n" + Answer().events()[0] + error + b"data: [DONE]\n")
        assert not completion.is_finished


def test_without_a_line_the_context_joins_the_instructions():
    chat = Chat(b'{"messages": [{"role": "system", "content": "Greet them."}]}')
    assert chat.turns() == []
    assert json.loads(chat.with_context("Known."))["messages"] == [
        {"role": "system", "content": "Known.\n\nGreet them."}
    ]
