from memoryhub.core import ids
from memoryhub.core.api.fields import Id, Items, OneOf, Text
from memoryhub.core.api.validation import Strict
from npc.records.engram import MAX_SUMMARY

KEY = ids.IdRule(r"[A-Za-z0-9_.-]{1,64}", "Must be 1 to 64 letters (A-Z, a-z), digits or _.-")


class AsItCame(Text):
    def is_blank(self, text: str) -> bool:
        return not text


class CheckpointAddress(Strict):
    world = Id(ids.WORLD)
    kind = OneOf(["rule", "build", "handoff", "note"])
    key = Id(KEY)


class CheckpointRequest(CheckpointAddress):
    summary = AsItCame(MAX_SUMMARY)
    decisions = Items(AsItCame(500, allow_blank=True), max_length=8, default=list)
    next_steps = Items(AsItCame(500, allow_blank=True), max_length=8, default=list)
    blockers = Items(AsItCame(500, allow_blank=True), max_length=8, default=list)


class RecordScope(Strict):
    world_id = Id(ids.WORLD)
    npc_id = Id()
    player_id = Id(required=False)
