"""Prepares a chat for the model: the NPC's context goes in, and a recorder stands ready."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gamemem.games.revisions import GameRef
from gamemem.games.timelines import Bookmark
from memoryhub.core.api.validation import validate
from memoryhub.core.limits import MAX_TEXT
from memoryhub.integrations.proxy.chat import Chat, Turn
from memoryhub.integrations.proxy.exchanges import Plan, plan_for
from memoryhub.integrations.proxy.recording import Recorder, Speakers, recent_exchanges
from npc.context.serializers import MAX_MESSAGES, ContextRequest
from npc.context.services import build_context
from npc.records.reading import find_npc

# With no line to answer, the NPC opens the talk, and needs what a greeting would bring.
OPENING = Turn(name="", line="Hello.", reply="")


class Prepared(NamedTuple):
    body: bytes
    recorder: Recorder | None


def prepare(ref: GameRef, npc: str, player: str, chat: Chat, options: Mapping[str, Any]) -> Prepared:
    """`options` are fields of a context call."""
    turns, game, record = chat.turns(), ref.find(), find_npc(ref.world, npc)
    heard = turns or [OPENING]
    speakers = Speakers(npc, (record and record.name) or npc, player, heard[-1].name or player)
    plan = plan_for(turns, recent_exchanges(game, speakers)) if turns else Plan()
    request = validate(ContextRequest, {"npc": npc, "player": player, "messages": _messages(heard, speakers)})
    context = build_context(ref, {**request, **options, "leaving_out": plan.outdated_ids})
    recorder = Recorder(ref, Bookmark.of(ref.name, game), speakers, turns, options.get("now")) if turns else None
    return Prepared(chat.with_context(context["text"]), recorder)


def _messages(turns: Sequence[Turn], speakers: Speakers) -> list[dict[str, str]]:
    """The dialogue up to the player's last line."""
    said = []
    for turn in turns[-MAX_MESSAGES:]:
        said += [(turn.name or speakers.player, turn.line), (speakers.npc_name, turn.reply)]
    return [{"speaker": speaker, "text": text[:MAX_TEXT]} for speaker, text in said[:-1] if text][-MAX_MESSAGES:]
